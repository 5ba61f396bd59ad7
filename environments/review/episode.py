"""`review`: judge each diff of the episode, once."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import Field

from code_review_env.environments.episodes.base import NO_MORE_CALLS, BaseEnvironment, StepOutcome
from code_review_env.environments.episodes.prompts import EPISODE_OVER
from code_review_env.environments.episodes.selection import Selection
from code_review_env.environments.episodes.tools import Cost, Tool
from code_review_env.environments.review import rule_agent
from code_review_env.environments.review.answers import read_verdict
from code_review_env.environments.review.prompt import COMMENT_RULE, review_prompt
from code_review_env.graders import ReviewVerdict, grade_review
from code_review_env.models import CodeReviewAction, CodeReviewObservation, Diff
from code_review_env.tasks import Entry, ReviewTask
from code_review_env.tasks.field_types import SEVERITIES, Severity
from code_review_env.tasks.hints import has_tests, risk_hints, touches_auth


class SubmitReview(Tool):
    """Give your verdict on the change. It is final."""

    name = "submit_review"

    action_type: Literal["flag_bug", "approve", "ignore"] = Field(description="The verdict.")
    severity: Severity | None = Field(None, description="How bad the bug is, if you flag one.")
    comment: str = Field("", description=COMMENT_RULE)

    @classmethod
    def action(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """A severity that isn't ours counts as none, as it does in an answer that is text."""
        given = {name: value for name, value in arguments.items() if value is not None}
        if str(given.get("severity")).strip().lower() not in SEVERITIES:
            given.pop("severity", None)
        return given


class ReviewEnvironment(BaseEnvironment[CodeReviewAction, CodeReviewObservation]):
    name = "review"
    action_type, observation_type = CodeReviewAction, CodeReviewObservation
    tools = (SubmitReview,)
    tool_instruction = "Don't write that object out: pass its fields to the tool `submit_review`."

    verdict: ReviewVerdict | None = None  # on the last diff

    @classmethod
    def read_action(
        cls, said: str, seen: CodeReviewObservation | None = None
    ) -> tuple[CodeReviewAction, bool]:
        verdict = read_verdict(said)
        return verdict or CodeReviewAction(action_type="forfeit"), verdict is not None

    @classmethod
    def rule_action(cls, seen: CodeReviewObservation) -> CodeReviewAction:
        assert seen.current_diff is not None
        return rule_agent.review(seen.current_diff)

    @classmethod
    def action_name(cls, action: CodeReviewAction) -> str:
        return action.action_type

    def cost(self, action: CodeReviewAction) -> Cost:
        return Cost.CHEAP

    @classmethod
    def tool_reply(cls, seen: CodeReviewObservation) -> str:
        return NO_MORE_CALLS if seen.done else cls.tool_prompt(seen)

    @property
    def task_id(self) -> str:
        return self._current.task.id

    def _begin(self, selection: Selection) -> None:
        self._entries, self.verdict = selection.entries, None
        self._current = _prepare(self._entries[0])

    def _play(self, action: CodeReviewAction) -> StepOutcome:
        task = self._current.task
        verdict = grade_review(task, action.action_type, action.severity, action.comment)
        self.verdict = verdict
        judged = self.state.step_count + 1
        done = judged == len(self._entries)
        if not done:
            self._current = _prepare(self._entries[judged])
        record = {"task_id": task.id, "difficulty": task.difficulty}
        return StepOutcome(verdict.reward, verdict.feedback, record, done)

    def _observe(self, **shared: Any) -> CodeReviewObservation:
        done = self.state.done
        return CodeReviewObservation(
            current_diff=None if done else self._current.diff,
            prompt=EPISODE_OVER if done else self._current.prompt,
            step=self.state.step_count,
            steps_remaining=len(self._entries) - self.state.step_count,
            total_tasks=len(self._entries),
            task_difficulty=self._current.task.difficulty,
            **shared,
        )


class _Prepared(NamedTuple):
    task: ReviewTask
    diff: Diff
    prompt: str


@lru_cache(maxsize=8192)
def _prepare(entry: Entry) -> _Prepared:
    """Half of a step's work, and the same for every rollout."""
    task = entry.task_as(ReviewTask)
    diff = Diff(
        id=task.id,
        diff_text=task.diff,
        description=task.description,
        risk_hints=risk_hints(task.diff),
        has_tests=has_tests(task.diff),
        touches_auth=touches_auth(task.diff),
    )
    return _Prepared(task, diff, review_prompt(diff))
