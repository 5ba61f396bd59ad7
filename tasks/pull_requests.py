"""The pack format of `pr`: a row for each task, and its trees in an archive beside the rows."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from code_review_env.tasks.edits import LineEdit, edited
from code_review_env.tasks.field_types import Difficulty, Folded, Split
from code_review_env.tasks.models import Task
from code_review_env.tasks.snapshots import Archive, Tree, archive_path, open_archive

MOST_DEFECTS = 3

Origin = Literal["regression", "injected", "omitted"]
ObjectId = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
Pin = Annotated[str, Field(pattern=r"^[A-Za-z0-9][\w.-]*==[\w.!+]+$")]


class Place(BaseModel, frozen=True, extra="forbid"):
    """In head."""

    path: str
    lines: tuple[int, ...] = Field(min_length=1)
    function: tuple[int, int] | None = None  # the first and last line of the one around them


class Defect(Place, frozen=True):
    origin: Annotated[Origin, Folded]
    kind: str = ""  # of an injected one
    also: tuple[Place, ...] = ()  # more of the mend, and changed lines that call for it
    edits: tuple[LineEdit, ...] = Field(min_length=1)  # what turns mended into the faulty code
    witness: str  # as a reproducer

    @property
    def places(self) -> tuple[Place, ...]:
        return self, *self.also


class Setup(BaseModel, frozen=True, extra="forbid"):
    """How a commit's code and tests are run. Siblings share it."""

    roots: tuple[str, ...] = ("",)  # the folders to import from
    metadata: dict[Name, Name] = {}  # the project's own name and version
    options: tuple[str, ...] = ()  # for pytest
    test_files: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()  # tests that can't run here, or are slow or flaky
    # Whether it needs names that Python has dropped. Left out if not, which keeps a setup's id.
    old_names: bool = Field(default=False, exclude_if=lambda needed: not needed)

    def module_of(self, path: str) -> str:
        root = next((f"{root}/" for root in self.roots if path.startswith(f"{root}/")), "")
        name = path.removeprefix(root).removesuffix(".py").removesuffix("/__init__")
        return name.replace("/", ".")


class PullRequestTask(Task):
    env: Annotated[Literal["pr"], Folded]
    split: Annotated[Split, Folded]
    difficulty: Annotated[Difficulty, Folded]
    repo: Name
    commit: str
    date: int  # the commit's, in seconds since 1970
    number: int  # its place in the history, which orders commits of one date
    title: str
    description: str
    defects: tuple[Defect, ...] = Field(max_length=MOST_DEFECTS)
    files: tuple[str, ...]
    diff: str
    base: ObjectId
    mended: ObjectId
    setup: ObjectId
    requirements: tuple[Pin, ...] = ()

    _folder: Path | None = None

    def found_in(self, folder: Path | None) -> Self:
        self._folder = folder
        return self

    @property
    def archive(self) -> Archive:
        assert self._folder is not None, "only a task from a pack has its trees"
        return open_archive(archive_path(self._folder, self.repo))

    def tree(self, version: Literal["base", "head", "mended"]) -> Tree:
        tree = self.archive.tree(self.base if version == "base" else self.mended)
        return with_defects(tree, self.defects) if version == "head" else tree

    def read_setup(self) -> Setup:
        return Setup.model_validate_json(self.archive.read(self.setup))


def with_defects(mended: Tree, defects: Iterable[Defect]) -> Tree:
    return mended.with_texts(edited(mended, (e for defect in defects for e in defect.edits)))
