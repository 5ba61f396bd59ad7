"""Released functions that `mine` no longer calls."""

from collections.abc import Sequence
from pathlib import Path

from code_review_env.mining.history import Commit
from code_review_env.mining.project import Project, Survey
from code_review_env.mining.settings import SERVER, RepositorySettings
from code_review_env.mining.surveying import pilot, survey_piece


def survey(name: str, folder: Path, commits: Sequence[Commit]) -> Survey:
    """Raises Unusable."""
    project = Project(name, folder, 0, settings=RepositorySettings(python=SERVER))
    newest = commits[pilot(project, commits, ()).place]
    runtime = project.as_surveyed(newest).runtime
    assert runtime is not None
    files = project.test_files(project.tree(newest.sha))
    slow = survey_piece(project, newest, files, ()).slow
    return Survey(requirements=runtime.requirements, metadata=runtime.metadata, slow_tests=slow)
