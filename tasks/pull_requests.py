"""The pack format of `pr`: a row for each task, and its trees in an archive beside the rows."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from code_review_env.errors import UserError, describe, quoted
from code_review_env.repositories.edits import LineEdit, edited
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.setups import Name, Setup
from code_review_env.repositories.snapshots import (
    Archive,
    DamagedArchive,
    Tree,
    archive_path,
    open_archive,
    stays_inside,
)
from code_review_env.sandbox.runners import Need, RunnerName
from code_review_env.tasks.field_types import Difficulty, Folded, Split
from code_review_env.tasks.models import Task

MOST_DEFECTS = 3

Origin = Literal["regression", "introduced", "injected", "omitted"]
REAL_ORIGINS: tuple[Origin, ...] = ("regression", "introduced")  # the others are planted
ObjectId = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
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
    # With no version, it runs on the server's own Python, under the server's pytest.
    python: Annotated[str, Field(pattern=r"^3\.\d{1,2}$")] | None = None
    runner: Annotated[RunnerName, Folded] = "warm"
    needs: tuple[Need, ...] = ()  # of the machine, beyond Landlock

    _folder: Path | None = None

    def found_in(self, folder: Path | None) -> Self:
        self._folder = folder
        return self

    @property
    def archive_file(self) -> Path:
        assert self._folder is not None, "only a task from a pack has its trees"
        return archive_path(self._folder, self.repo)

    @property
    def archive(self) -> Archive:
        """The pack was opened before, so what is wrong now is not the caller's doing."""
        try:
            return open_archive(self.archive_file)
        except UserError as error:
            lost = f"The archive {self.archive_file.name} is missing or damaged."
            raise DamagedArchive(f"Task {quoted(self.id)} can't be played. {lost}") from error

    def tree(self, version: Literal["base", "head", "mended"]) -> Tree:
        archive = self.archive

        def read(id_: str) -> bytes:
            with self._named_in_errors():
                return archive.read(id_)

        with self._named_in_errors():
            tree = Tree(archive.tree(self.base if version == "base" else self.mended).ids, read)
        return with_defects(tree, self.defects) if version == "head" else tree

    def read_setup(self) -> Setup:
        archive = self.archive
        with self._named_in_errors():
            return self.setup_in(archive)

    def layout(self) -> Layout:
        setup = self.read_setup()
        return Layout(self.tree("mended"), setup.roots, setup.test_files)

    def setup_in(self, archive: Archive) -> Setup:
        try:
            setup = Setup.model_validate_json(archive.read(self.setup))
        except ValidationError as error:
            raise archive.damage(f"{self.setup} is not a setup ({describe(error)})") from None
        for path in (*setup.roots, *setup.test_files):
            if not stays_inside(path):
                raise archive.damage(f"a setup names {quoted(path)}, which is outside the tree")
        return setup

    @contextmanager
    def _named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except DamagedArchive as error:
            raise DamagedArchive(f"Task {quoted(self.id)} can't be played. {error}") from None


def with_defects(mended: Tree, defects: Iterable[Defect]) -> Tree:
    return mended.with_texts(edited(mended, (e for defect in defects for e in defect.edits)))
