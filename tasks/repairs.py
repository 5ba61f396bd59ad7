"""The pack format of `repair`. `base` is the tree with the bug, and `mended` has the real fix."""

from collections.abc import Hashable
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from code_review_env.errors import describe, quoted
from code_review_env.repositories.setups import Name
from code_review_env.repositories.snapshots import stays_inside
from code_review_env.sandbox.runners import Need, RunnerName
from code_review_env.tasks.field_types import Difficulty, Folded, Split
from code_review_env.tasks.in_repositories import ObjectId, Pin, PythonVersion, RepositoryTask


class Exam(BaseModel, frozen=True, extra="forbid"):
    """The tests that judge a repair, by their node ids. Their text is in the mended tree."""

    format: Literal[1] = 1
    fixed_paths: tuple[str, ...]  # what the real fix changed. All else that differs is for tests.
    fail_to_pass: tuple[str, ...] = Field(min_length=1)
    pass_to_pass: tuple[str, ...] = ()
    must_fail: tuple[str, ...] = ()  # planted copies, each with an assertion turned round
    dropped: tuple[str, ...] = ()  # cases of those tests that can't pass here
    time_limit: float = Field(gt=0, le=80)

    @property
    def names(self) -> list[str]:
        return [*self.fail_to_pass, *self.pass_to_pass, *self.must_fail]

    @property
    def files(self) -> list[str]:
        return sorted({name.partition("::")[0] for name in self.names})


class RepairTask(RepositoryTask):
    env: Annotated[Literal["repair"], Folded]
    split: Annotated[Split, Folded]
    difficulty: Annotated[Difficulty, Folded]
    repo: Name
    commit: str  # the fix's, or for an imported task, the one that it is made on
    date: int
    number: int
    problem: str
    base: ObjectId
    mended: ObjectId
    setup: ObjectId
    exam: ObjectId
    requirements: tuple[Pin, ...] = ()
    python: PythonVersion | None = None
    runner: Annotated[RunnerName, Folded] = "warm"
    needs: tuple[Need, ...] = ()

    @property
    def substance(self) -> Hashable:
        return self.problem, self.base, self.exam

    @property
    def blobs(self) -> tuple[str, ...]:
        return self.setup, self.exam

    def read_exam(self) -> Exam:
        archive = self.archive
        with self._named_in_errors():
            try:
                exam = Exam.model_validate_json(archive.read(self.exam))
            except ValidationError as error:
                raise archive.damage(f"{self.exam} is not an exam ({describe(error)})") from None
            for path in (path for path in exam.files if not stays_inside(path)):
                raise archive.damage(f"an exam names {quoted(path)}, which is outside the tree")
        return exam
