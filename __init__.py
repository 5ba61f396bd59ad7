"""Train and evaluate language models at code review.

Names are imported on first use, because importing OpenEnv takes seconds and most commands
don't need it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from code_review_env.moved import keep_old_paths

if TYPE_CHECKING:
    from code_review_env.client import CodeReviewEnv, ServerError
    from code_review_env.models import (
        CodeFixAction,
        CodeFixObservation,
        CodeReviewAction,
        CodeReviewObservation,
        Diff,
        EpisodeState,
        PullRequestAction,
        PullRequestObservation,
        RefactorAction,
        RefactorObservation,
        RepairAction,
        RepairObservation,
    )
    from code_review_env.training.pack import TrainingPack

__all__ = [
    "CodeFixAction",
    "CodeFixObservation",
    "CodeReviewAction",
    "CodeReviewEnv",
    "CodeReviewObservation",
    "Diff",
    "EpisodeState",
    "PullRequestAction",
    "PullRequestObservation",
    "RefactorAction",
    "RefactorObservation",
    "RepairAction",
    "RepairObservation",
    "ServerError",
    "TrainingPack",
]
_HOMES = {"CodeReviewEnv": "client", "ServerError": "client", "TrainingPack": "training.pack"}

keep_old_paths()


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = _HOMES.get(name, "models")
    return getattr(import_module(f"code_review_env.{home}"), name)
