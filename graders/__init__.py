"""From a task and an answer to a verdict, and from there to a reward and feedback."""

from code_review_env.graders.cases import Status, Verdict, grade_fix
from code_review_env.graders.episodes import (
    easy_grader,
    episode_score,
    hard_grader,
    medium_grader,
    train_payment,
)
from code_review_env.graders.refactor import StageVerdict, grade_stage
from code_review_env.graders.review import ReviewVerdict, grade_review

__all__ = [
    "ReviewVerdict",
    "StageVerdict",
    "Status",
    "Verdict",
    "easy_grader",
    "episode_score",
    "grade_fix",
    "grade_review",
    "grade_stage",
    "hard_grader",
    "medium_grader",
    "train_payment",
]
