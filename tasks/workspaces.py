"""The workspace of a task's tree, shared by every episode that plays it."""

import threading
from typing import Literal

from cachetools import LRUCache

from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import runner_for
from code_review_env.tasks.pull_requests import PullRequestTask

_CHECKOUT_BYTES = 1 << 30  # on disk

_workspaces: LRUCache[object, Workspace] = LRUCache(_CHECKOUT_BYTES, lambda space: space.size)
_finding = threading.Lock()


def workspace_of(task: PullRequestTask, version: Literal["base", "head"]) -> Workspace:
    """Shared by every episode that plays this tree."""
    edits = tuple(defect.edits for defect in task.defects) if version == "head" else ()
    key = (task.mended if version == "head" else task.base, edits, task.setup)
    runtime = task.requirements, task.python, runner_for(task.runner, task.needs)
    with _finding:
        workspace = _workspaces.get((key, runtime))
    if workspace is None:
        workspace = Workspace(task.tree(version), task.read_setup(), *runtime)
        with _finding:
            _workspaces[key, runtime] = workspace
    return workspace
