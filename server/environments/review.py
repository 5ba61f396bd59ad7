"""`review`: judge each diff of the episode, once."""

from functools import lru_cache
from typing import Any, NamedTuple

from code_review_env.graders import grade_review
from code_review_env.models import CodeReviewAction, CodeReviewObservation, Diff
from code_review_env.server.environments.base import BaseEnvironment, Move
from code_review_env.server.environments.prompts import EPISODE_OVER, review_prompt
from code_review_env.server.environments.selection import Selection
from code_review_env.tasks import Entry, ReviewTask
from code_review_env.tasks.hints import has_tests, risk_hints, touches_auth


class ReviewEnvironment(BaseEnvironment[CodeReviewAction, CodeReviewObservation]):
    name = "review"

    @property
    def task_id(self) -> str:
        return self._current.task.id

    def _begin(self, selection: Selection) -> None:
        self._entries = selection.entries
        self._current = _prepare(self._entries[0])

    def _play(self, action: CodeReviewAction) -> Move:
        task = self._current.task
        verdict = grade_review(task, action.action_type, action.severity, action.comment)
        judged = self.state.step_count + 1
        done = judged == len(self._entries)
        if not done:
            self._current = _prepare(self._entries[judged])
        record = {"task_id": task.id, "difficulty": task.difficulty}
        return Move(verdict.reward, verdict.feedback, record, done)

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
