"""Episodes for TRL's `environment_factory`.

TRL gives the model every public method but `reset` and `get_reward` as a tool, described by its
docstring. So add none lightly.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Literal

from code_review_env.errors import Conflict, UserError
from code_review_env.graders import train_payment
from code_review_env.models import AnyObservation, RefactorObservation
from code_review_env.server.environments import CodeReviewEnvironment

Start = Callable[[str, str], tuple[CodeReviewEnvironment, AnyObservation]]

_OVER = "The episode is over. Call no more tools."


class Rollout:
    _instruction: ClassVar[str]

    def __init__(self, start: Start) -> None:
        self._start = start
        self._environment = CodeReviewEnvironment()
        self._fault: Exception | None = None

    def reset(self, *, task_id: str, difficulty: str = "all", **other_columns: object) -> str:
        """Starts the row's task. TRL adds the text that this returns to the row's prompt."""
        self._environment, _ = self._start(task_id, difficulty)
        self._fault = None
        return f"\n\n{self._instruction}"

    def get_reward(self) -> float:
        """The `train` payment for the episode as it stands. With no answer, that is 0."""
        if self._fault:
            raise self._fault
        state = self._environment.state
        return train_payment(state.model_dump()) if state.rewards else 0.0

    def _step(self, **action: Any) -> Any:
        if self._environment.state.done:
            raise Conflict(_OVER)
        try:
            return self._environment.step(action)
        except UserError:
            raise
        except Exception as fault:
            # TRL shows a tool's error to the model and goes on, so `get_reward` raises it again.
            self._fault = fault
            raise RuntimeError("The answer could not be graded.") from fault


class ReviewRollout(Rollout):
    _instruction = "Don't write that object out: pass its fields to the tool `submit_review`."

    def submit_review(
        self,
        action_type: Literal["flag_bug", "approve", "ignore"],
        severity: Literal["critical", "medium", "low"] | None = None,
        comment: str = "",
    ) -> str:
        """Give your verdict on the change. It is final.

        Args:
            action_type: The verdict.
            severity: How bad the bug is, if you flag one.
            comment: The weakness or its effect, in a sentence.
        """
        self._step(action_type=action_type, severity=severity, comment=comment or "")
        return _OVER  # not the feedback, which names the label


class CodeRollout(Rollout):
    _instruction = (
        "Don't write that block out: pass the file to the tool `submit_code`, with no fence. "
        "It answers with test results, and you may try again."
    )

    def submit_code(self, code: str) -> str:
        """Submit the whole Python file, and get its test results.

        Args:
            code: The whole file, as plain Python source.
        """
        field = "fixed_code" if self._environment.state.env == "fix" else "code"
        seen = self._step(**{field: code})
        if seen.done:
            return f"{seen.feedback}\n\n{_OVER}"
        if isinstance(seen, RefactorObservation) and self._environment.state.history[-1]["cleared"]:
            return f"{seen.feedback}\n\n{seen.prompt}\n\n{self._instruction}"
        return f"{seen.feedback}\n\nTries left: {seen.attempts_left}."
