"""The workspace of a task's tree, shared by every episode that plays it."""

import threading
from collections.abc import Callable, Collection
from typing import Literal

from cachetools import LRUCache

from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import runner_for
from code_review_env.tasks.in_repositories import RepositoryTask
from code_review_env.tasks.pull_requests import PullRequestTask

_CHECKOUT_BYTES = 1 << 30  # on disk

_workspaces: LRUCache[object, Workspace] = LRUCache(_CHECKOUT_BYTES, lambda space: space.size)
_finding = threading.Lock()


def workspace_of(task: PullRequestTask, version: Literal["base", "head"]) -> Workspace:
    """Shared by every episode that plays this tree."""
    edits = tuple(defect.edits for defect in task.defects) if version == "head" else ()
    key = task.mended if version == "head" else task.base, edits
    return _shared(task, key, lambda: task.tree(version))


def workspace_at(task: RepositoryTask, tree: Tree, edited: Collection[str] = ()) -> Workspace:
    """Of any tree, on the task's runtime. `edited` are the files that an agent wrote."""
    return _shared(task, (tree.id, frozenset(edited)), lambda: tree, edited)


def _shared(
    task: RepositoryTask, key: object, tree: Callable[[], Tree], edited: Collection[str] = ()
) -> Workspace:
    runtime = task.requirements, task.python, runner_for(task.runner, task.needs)
    with _finding:
        workspace = _workspaces.get((key, task.setup, runtime))
    if workspace is None:
        workspace = Workspace(tree(), task.read_setup(), *runtime, edited)
        with _finding:
            _workspaces[key, task.setup, runtime] = workspace
    return workspace
