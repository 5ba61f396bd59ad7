"""What runs have shown of a repository. Facts are kept, so that no run is paid for twice."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel

from code_review_env.mining.history import Commit, History
from code_review_env.repositories.edits import LineEdit, edited, edits_between
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree, object_id
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Need, RunnerName
from code_review_env.tasks.field_types import Difficulty
from code_review_env.tasks.pull_requests import Defect
from code_review_env.tasks.repairs import Exam

# In the journal's keys. Raise one when its facts would come out otherwise, and they are found anew.
TRACE_VERSION, TRIAL_VERSION, REPAIR_VERSION = 4, 3, 4


class Trace(BaseModel, frozen=True):
    """A later fix mends this commit. With no `fix`, it is known only that the commit has a bug."""

    culprit: str
    fix: tuple[LineEdit, ...] = ()  # as edits of the culprit's tree
    witness: str = ""  # with none, the fix is applied to all siblings, and is no defect
    origin: Literal["regression", "introduced"] = "regression"
    fixed_by: str = ""


class Ground(BaseModel, frozen=True):
    """The trees that a commit's pull requests share, as changes to git's, and how they are run."""

    base: dict[str, tuple[LineEdit, ...]] = {}
    mended: dict[str, tuple[LineEdit, ...]] = {}
    removed: tuple[str, ...] = ()  # from both
    deleted: tuple[str, ...] = ()  # from mended alone
    setup: Setup = Setup()
    requirements: tuple[str, ...] = ()
    python: str | None = None
    runner: RunnerName = "warm"
    needs: tuple[Need, ...] = ()

    @classmethod
    def of(cls, history: History, commit: Commit, base: Tree, mended: Workspace) -> Self:
        parent, made = history.tree(commit.parents[0]), history.tree(commit.sha)
        gone = [path for path in made if path not in mended.tree]
        return cls(
            base=_changes(parent, base),
            mended=_changes(made, mended.tree),
            removed=tuple(path for path in gone if path not in base),
            deleted=tuple(path for path in gone if path in base),
            setup=mended.setup,
            requirements=tuple(mended.requirements),
            python=mended.python,
            runner=mended.runner.name,
            needs=mended.runner.needs,
        )

    def trees(self, history: History, commit: Commit) -> tuple[Tree, Tree]:
        """Base and mended."""
        parent, made = history.tree(commit.parents[0]), history.tree(commit.sha)
        return self._changed(parent, self.base), self._changed(
            made.without(self.deleted), self.mended
        )

    def fields(self, base: Tree, mended: Tree) -> dict[str, Any]:
        """Those that every task on it has."""
        setup = object_id(self.setup.model_dump_json().encode())
        runtime = self.model_dump(include={"requirements", "python", "runner", "needs"})
        return {"base": base.id, "mended": mended.id, "setup": setup, **runtime}

    def _changed(self, tree: Tree, changes: Mapping[str, tuple[LineEdit, ...]]) -> Tree:
        texts = {path: tree.text(path) for path in changes}
        texts |= edited(tree, (edit for edits in changes.values() for edit in edits))
        return tree.without(self.removed).with_texts(texts)


class Tried(BaseModel, frozen=True):
    """One commit: its visible tests pass on every head, and a witness proves each defect."""

    skipped: str = ""
    seed: int = 0
    ground: Ground = Ground()
    is_sound: bool = True  # once mended. If not, it has a further bug whose fix doesn't fit it.
    difficulty: Difficulty = "easy"
    real: tuple[Defect, ...] = ()  # with all of them, head is the commit as it was made
    planted: tuple[tuple[Defect, ...], ...] = ()  # those that go into one head together


class Repaired(BaseModel, frozen=True):
    """One fix: some tests fail before it and pass with it, and the statement tells the symptom."""

    skipped: str = ""
    seed: int = 0
    ground: Ground = Ground()
    difficulty: Difficulty = "easy"
    problem: str = ""
    exam: Exam | None = None


def _changes(old: Tree, new: Tree) -> dict[str, tuple[LineEdit, ...]]:
    paths = (path for path in new.differences(old) if path in new)
    return {path: edits_between(path, old.text(path), new.text(path)) for path in paths}
