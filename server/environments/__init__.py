"""The three environments, and the dispatcher that picks one at `reset`."""

from code_review_env.server.environments.dispatcher import CodeReviewEnvironment
from code_review_env.server.environments.fix import FixEnvironment
from code_review_env.server.environments.refactor import RefactorEnvironment
from code_review_env.server.environments.review import ReviewEnvironment

__all__ = ["CodeReviewEnvironment", "FixEnvironment", "RefactorEnvironment", "ReviewEnvironment"]
