"""`review`: judge each diff of the episode, once."""

from typing import Any

from code_review_env.graders import grade_review
from code_review_env.models import CodeReviewAction, CodeReviewObservation, Diff
from code_review_env.server.environments.base import BaseEnvironment, Move
from code_review_env.server.environments.prompts import EPISODE_OVER, review_prompt
from code_review_env.server.environments.selection import Selection
from code_review_env.tasks import ReviewTask
from code_review_env.tasks.hints import has_tests, risk_hints, touches_auth


class ReviewEnvironment(BaseEnvironment[CodeReviewAction, CodeReviewObservation]):
    name = "review"

    @property
    def task_id(self) -> str:
        return self._task.id

    def _begin(self, selection: Selection) -> None:
        self._entries = selection.entries
        self._task = self._entries[0].task_as(ReviewTask)

    def _play(self, action: CodeReviewAction) -> Move:
        task = self._task
        verdict = grade_review(task, action.action_type, action.severity, action.comment)
        judged = self.state.step_count + 1
        done = judged == len(self._entries)
        if not done:
            self._task = self._entries[judged].task_as(ReviewTask)
        record = {"task_id": task.id, "difficulty": task.difficulty}
        return Move(verdict.reward, verdict.feedback, record, done)

    def _observe(self, **shared: Any) -> CodeReviewObservation:
        diff = None if self.state.done else show_diff(self._task)
        return CodeReviewObservation(
            current_diff=diff,
            prompt=review_prompt(diff) if diff else EPISODE_OVER,
            step=self.state.step_count,
            steps_remaining=len(self._entries) - self.state.step_count,
            total_tasks=len(self._entries),
            task_difficulty=self._task.difficulty,
            **shared,
        )


def show_diff(task: ReviewTask) -> Diff:
    return Diff(
        id=task.id,
        diff_text=task.diff,
        description=task.description,
        risk_hints=risk_hints(task.diff),
        has_tests=has_tests(task.diff),
        touches_auth=touches_auth(task.diff),
    )
