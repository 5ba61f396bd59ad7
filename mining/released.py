"""Released functions that `mine` no longer calls."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from code_review_env.mining.history import Commit
from code_review_env.mining.project import Project, Survey
from code_review_env.mining.settings import SERVER, RepositorySettings
from code_review_env.mining.splits import LEAST_REPOSITORIES_TO_SPLIT_BY, SHARES
from code_review_env.mining.surveying import pilot, survey_piece
from code_review_env.tasks import Task
from code_review_env.tasks.field_types import Split
from code_review_env.tasks.pull_requests import PullRequestTask


def survey(name: str, folder: Path, commits: Sequence[Commit]) -> Survey:
    """Raises Unusable."""
    project = Project(name, folder, 0, settings=RepositorySettings(python=SERVER))
    newest = commits[pilot(project, commits, ()).place]
    runtime = project.as_surveyed(newest).runtime
    assert runtime is not None
    files = project.test_files(project.tree(newest.sha))
    slow = survey_piece(project, newest, files, ()).slow
    return Survey(requirements=runtime.requirements, metadata=runtime.metadata, slow_tests=slow)


def with_splits(tasks: list[Task]) -> Iterator[Task]:
    """Dealt anew: by repository if there are enough, and otherwise by date."""
    mined = [task for task in tasks if isinstance(task, PullRequestTask)]
    by_repository = len({task.repo for task in mined}) >= LEAST_REPOSITORIES_TO_SPLIT_BY

    def group(task: PullRequestTask) -> tuple[Any, ...]:
        if by_repository:
            return (hashlib.sha256(task.repo.encode()).digest(),)
        return task.date, task.number, task.repo

    splits = _dealt(sorted(set(map(group, mined)), reverse=True))
    for task in tasks:
        moved = {"split": splits[group(task)]} if isinstance(task, PullRequestTask) else {}
        yield task.model_copy(update=moved)


def _dealt(groups: list[Any]) -> dict[Any, Split]:
    tested = max(1, round(SHARES["test"] * len(groups)))
    held = tested + max(len(groups) > 3, round(SHARES["validation"] * len(groups)))
    return {
        group: "test" if n < tested else "validation" if n < held else "train"
        for n, group in enumerate(groups)
    }
