"""Finds the runtime, the runner and the tests on which one commit is tried."""

from collections.abc import Collection, Iterator
from copy import copy
from functools import cached_property

from code_review_env.mining.causes import why_no_test_passes
from code_review_env.mining.changes import Change, Skip
from code_review_env.mining.coverage import Coverage, Untested
from code_review_env.mining.history import Commit
from code_review_env.mining.project import Project
from code_review_env.mining.selection import Selection, selected
from code_review_env.mining.suites import TEST_CPU_SECONDS, passing
from code_review_env.mining.surveying import next_way
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace


class Stage:
    def __init__(self, project: Project, selection: Selection) -> None:
        self.project, self.selection, self.change = project, selection, selection.change
        # In a quick suite, the survey has already found the slow tests.
        self.cases_seconds = 0 if selection.files is None else TEST_CPU_SECONDS

    @cached_property
    def workspace(self) -> Workspace:
        return self.workspace_of(self.change.head)

    @cached_property
    def setup(self) -> Setup:
        return self.project.setup(self.change.head, self.selection.dropped, self.selection.files)

    def workspace_of(self, tree: Tree, dropped: Collection[str] = ()) -> Workspace:
        left_out = {*self.selection.dropped, *dropped}
        return self.project.workspace(tree, left_out, self.selection.files)


def stages(
    project: Project, commit: Commit, change: Change, beside: Collection[str] = ()
) -> Iterator[Stage]:
    """One for each of the commit's runtimes. Raises Skip and Unusable."""
    selection = selected(project, change, beside)
    if selection.files is not None and not selection.files:
        raise Skip("has no quick test that is known to reach its change")
    for running in project.on_runtimes(commit):
        whole = _with_generated_files(running, commit, selection.change)
        yield Stage(running, selection._replace(change=whole))


def covered(project: Project, commit: Commit, change: Change) -> tuple[Stage, Coverage]:
    """On the first runtime where a test passes. Raises Skip and Unusable."""
    failed = []
    for stage in stages(project, commit, change):
        stage, found = _best_on_its_runtime(stage)
        if isinstance(found, Coverage):
            return stage, found
        if passing(found.result):
            raise found
        failed.append((stage, found))
    stage, found = failed[0]
    if not found.may_be_our_fault:
        raise found
    raise Skip(f"{found}. {why_no_test_passes(stage.project, stage.workspace).rstrip('.')}")


def _best_on_its_runtime(stage: Stage) -> tuple[Stage, Coverage | Untested]:
    """The plain runner is slower, so it is taken only for tests that matter to this commit."""
    found: Coverage | Untested
    try:
        found = Coverage(stage.change, stage.workspace, stage.cases_seconds)
        other = stage.project.plainly() if found.wants_more_rights else None
    except Untested as error:
        found = error
        other = next_way(stage.project, error.result) if error.may_be_our_fault else None
    if not other:
        return stage, found
    better = _best_on_its_runtime(Stage(other, stage.selection))
    if isinstance(found, Coverage):
        is_better = isinstance(better[1], Coverage) and better[1].dropped < found.dropped
    else:
        is_better = isinstance(better[1], Coverage) or not passing(found.result)
    return better if is_better else (stage, found)


def _with_generated_files(project: Project, commit: Commit, change: Change) -> Change:
    """Base and head get the same, so that none shows in the diff."""
    texts: dict[str, str] = {}
    for sha in (commit.parents[0], commit.sha):
        built = project.tree(sha)
        texts |= {path: built.text(path) for path in built.differences(project.history.tree(sha))}
    in_git = project.history.tree(commit.sha)
    texts |= {path: change.head.text(path) for path in texts if path in in_git}
    whole = copy(change)
    whole.base, whole.head = (tree.with_texts(texts) for tree in (change.base, change.head))
    return whole
