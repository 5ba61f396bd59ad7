"""What a worker does for `mine`. Each job takes a commit, and gives a fact as plain data."""

import gc
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from code_review_env.mining.facts import Trace
from code_review_env.mining.history import Commit, Unusable
from code_review_env.mining.project import Project
from code_review_env.mining.repairs import try_fix
from code_review_env.mining.siblings import try_commit
from code_review_env.mining.surveying import pilot, survey_piece
from code_review_env.mining.tracing import trace_fix

_GARBAGE_BATCH = 100_000  # with Python's own 700, a worker searches its syntax trees over and over


class Job(NamedTuple):
    key: str  # in the journal
    commit: Commit
    given: Any = None


Work = Callable[[Project, Commit, Any], Any]


def attempt(work: Work, project: Project, job: Job) -> tuple[str, Any, str]:
    """The job's key, with its fact or an unexpected error."""
    gc.set_threshold(_GARBAGE_BATCH)
    try:
        return job.key, work(project, job.commit, job.given), ""
    except Exception as error:
        if isinstance(error, Unusable) and work is first_look:
            raise
        return job.key, None, told(error)


def told(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{type(error).__name__}: {str(error)[:300]} ({Path(place.filename).name}:{place.lineno})"
    )


def first_look(project: Project, newest: Commit, given: tuple[list[Commit], list[str]]) -> Any:
    return pilot(project, *given).model_dump(mode="json")


def survey(project: Project, commit: Commit, given: Sequence[Sequence[str]]) -> Any:
    return survey_piece(project, commit, *given).model_dump(mode="json")


def trace(project: Project, fix: Commit, given: tuple[int, Commit | None]) -> Any:
    """As far back as the commit of that number."""
    since, after = given
    found = trace_fix(project, [*project.history.main_line[since - 1 : fix.number - 1], fix], after)
    return {"since": since, "traces": [trace.model_dump(mode="json") for trace in found]}


def trial(project: Project, commit: Commit, traces: Sequence[Trace]) -> Any:
    return try_commit(project, commit, traces).model_dump(mode="json", exclude_defaults=True)


def repair(project: Project, fix: Commit, is_traced: bool) -> Any:
    return try_fix(project, fix, is_traced).model_dump(mode="json", exclude_defaults=True)
