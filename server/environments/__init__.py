"""A released import path. The environments live in `code_review_env.environments`."""

from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment
from code_review_env.environments.fix.episode import FixEnvironment
from code_review_env.environments.refactor.episode import RefactorEnvironment
from code_review_env.environments.review.episode import ReviewEnvironment

__all__ = ["CodeReviewEnvironment", "FixEnvironment", "RefactorEnvironment", "ReviewEnvironment"]
