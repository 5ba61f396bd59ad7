"""The pull requests of one commit, and what becomes of them when their mended tree changes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from code_review_env.authoring.generator.source import digest
from code_review_env.mining.candidates import Candidate
from code_review_env.mining.porting import overlap
from code_review_env.mining.proving import Fault, proved
from code_review_env.mining.store import Content
from code_review_env.mining.trials import overlay_of
from code_review_env.repositories.edits import LineEdit, edited, tree_diff, undone
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Tests
from code_review_env.tasks.pull_requests import Defect, PullRequestTask, with_defects
from code_review_env.tasks.workspaces import workspace_at

Edits = tuple[LineEdit, ...]


@dataclass(frozen=True)
class Family:
    """A task's own `tree` is of the pack that it came from, so use only these trees."""

    tasks: tuple[PullRequestTask, ...]
    base: Tree
    mended: Tree

    @classmethod
    def of(cls, tasks: Sequence[PullRequestTask]) -> "Family":
        return cls(tuple(tasks), tasks[0].tree("base"), tasks[0].tree("mended"))

    @property
    def first(self) -> PullRequestTask:
        """For what all of them share."""
        return self.tasks[0]

    @property
    def defects(self) -> list[Defect]:
        return [defect for task in self.tasks for defect in task.defects]

    @cached_property
    def diff(self) -> str:
        return tree_diff(self.base, self.mended)

    @cached_property
    def layout(self) -> Layout:
        setup = self.first.read_setup()
        return Layout(self.mended, setup.roots, setup.test_files)

    def workspace(self, tree: Tree | None = None) -> Workspace:
        return workspace_at(self.first, self.mended if tree is None else tree)

    def with_contents(self) -> Iterator[tuple[PullRequestTask, Content]]:
        for task in self.tasks:
            yield task, ((self.base, self.mended), map(task.archive.read, task.blobs))

    def after(self, edits: Edits) -> Tree:
        return self.mended.with_texts(edited(self.mended, edits))

    def with_mend(self, edits: Edits, witness: str, **about: str) -> "Family | None":
        """And the commit without it as one more sibling. None if the witness proves nothing."""
        fault = Fault(Candidate("found", "", undone(edits, edits, self.mended)), [witness])
        if not (found := proved(self.base, self.workspace(self.after(edits)), [fault])):
            return None
        defect = Defect.model_validate(vars(found[0]) | about)
        moved = self._moved(edits)
        return replace(moved, tasks=(*moved.tasks, moved._task(self.first, (defect,))))

    def without(self, found: Defect) -> "Family":
        """Its mend is taken back, and so the sibling that had it is the sound one again."""
        others = tuple(task for task in self.tasks if found not in task.defects)
        return replace(self, tasks=others or (self._task(self.first, ()),))._moved(found.edits)

    def from_record(self, edits: Edits, defects: Collection[Sequence[Defect]]) -> "Family":
        """As `with_mend` once made it, with no run."""
        bare = replace(self, mended=self.after(edits))
        return replace(bare, tasks=tuple(bare._task(self.first, own) for own in defects))

    def _moved(self, edits: Edits) -> "Family":
        """A sibling is lost if its defect is in those lines, or is then unproved or in view."""
        bare = replace(self, mended=self.after(edits))
        tasks = []
        for task in self.tasks:
            own = [edit for defect in task.defects for edit in defect.edits]
            if not task.defects:
                tasks.append(bare._task(task, ()))
            elif not overlap([*own, *edits]) and (defects := bare._proved(task.defects, edits)):
                tasks.append(bare._task(task, defects))
        return replace(bare, tasks=tuple(tasks))

    def _proved(self, defects: Sequence[Defect], moved_by: Edits) -> list[Defect]:
        def shifted(edit: LineEdit) -> LineEdit:
            start = edit.start_after(moved_by)
            return edit._replace(start=start, end=start + edit.end - edit.start)

        faults = [
            Fault(Candidate(d.origin, d.kind, tuple(map(shifted, d.edits))), [d.witness])
            for d in defects
        ]
        workspace = self.workspace()
        overlay = overlay_of(workspace, (e for fault in faults for e in fault.candidate.edits))
        if not overlay or workspace.run_tests(Tests(workspace.test_files), overlay).failed:
            return []
        kept = ({"confirmed_by": d.confirmed_by, "dispute": d.dispute} for d in defects)
        return [d.model_copy(update=k) for d, k in zip(proved(self.base, workspace, faults), kept)]

    def _task(self, like: PullRequestTask, defects: Sequence[Defect]) -> PullRequestTask:
        head = with_defects(self.mended, defects)
        edits = [edit for defect in defects for edit in defect.edits]
        return like.model_copy(
            update={
                "id": f"pr-{digest(like.repo, like.commit, self.mended.id, edits)[:12]}",
                "defects": tuple(sorted(defects, key=lambda defect: (defect.path, defect.lines))),
                "files": tuple(self.base.differences(head)),
                "diff": tree_diff(self.base, head),
                "mended": self.mended.id,
            }
        )
