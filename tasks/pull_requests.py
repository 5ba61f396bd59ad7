"""The pack format of `pr`: a row for each task, and its trees in an archive beside the rows."""

from collections.abc import Hashable, Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from code_review_env.repositories.edits import LineEdit, edited
from code_review_env.repositories.setups import Name
from code_review_env.repositories.setups import Setup as Setup  # released here
from code_review_env.repositories.snapshots import Tree
from code_review_env.sandbox.runners import Need, RunnerName
from code_review_env.tasks.field_types import Difficulty, Folded, Split
from code_review_env.tasks.in_repositories import ObjectId, Pin, PythonVersion, RepositoryTask
from code_review_env.tasks.origins import REAL, Origin

MOST_DEFECTS = 3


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
    # Of one that was found. What a model confirmed is model-labelled.
    confirmed_by: Literal["history", "model", "person"] | None = None
    dispute: str = ""  # its id

    @property
    def is_real(self) -> bool:
        return self.origin in REAL

    @property
    def places(self) -> tuple[Place, ...]:
        return self, *self.also


class PullRequestTask(RepositoryTask):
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
    python: PythonVersion | None = None
    runner: Annotated[RunnerName, Folded] = "warm"
    needs: tuple[Need, ...] = ()  # of the machine, beyond Landlock
    retired: bool = False  # a released task that is no longer drawn

    @property
    def substance(self) -> Hashable:
        return self.diff, tuple((defect.path, defect.lines) for defect in self.defects)

    def index(self) -> dict[str, Any]:
        origins = frozenset(defect.origin for defect in self.defects)
        return {"repo": self.repo, "origins": origins, "retired": self.retired}

    def tree(self, version: Literal["base", "head", "mended"]) -> Tree:
        if version == "head":
            return with_defects(self.stored_tree("mended"), self.defects)
        return self.stored_tree(version)


def with_defects(mended: Tree, defects: Iterable[Defect]) -> Tree:
    return mended.with_texts(edited(mended, (e for defect in defects for e in defect.edits)))
