"""`fix`: repair one program, in up to five tries."""

from typing import Any

from code_review_env.errors import UserError, quoted
from code_review_env.graders import Status, Verdict, grade_fix
from code_review_env.graders.feedback import tests_feedback
from code_review_env.models import CodeFixAction, CodeFixObservation
from code_review_env.server.environments.base import TRIES, BaseEnvironment, Move
from code_review_env.server.environments.prompts import EPISODE_OVER, fix_prompt
from code_review_env.server.environments.selection import Selection
from code_review_env.tasks import FixTask


class FixEnvironment(BaseEnvironment[CodeFixAction, CodeFixObservation]):
    name = "fix"
    verdict: Verdict | None = None  # of the last try

    @property
    def task_id(self) -> str:
        return self._task.id

    def _begin(self, selection: Selection) -> None:
        self._task = selection.entries[0].task_as(FixTask)
        self._last_try: str | None = None
        self.verdict = None

    def _play(self, action: CodeFixAction) -> Move:
        task = self._task
        if action.task_id not in (None, task.id):
            raise UserError(f"task_id is {quoted(action.task_id)}, but {task.id} is running.")
        self.verdict = verdict = grade_fix(task, action.fixed_code)
        self._last_try = action.fixed_code
        done = verdict.status == Status.PASSED or self.state.step_count + 1 == TRIES
        record = {"task_id": task.id, "difficulty": task.difficulty, "status": verdict.status.value}
        return Move(verdict.score, tests_feedback(verdict), record, done)

    def _observe(self, **shared: Any) -> CodeFixObservation:
        task, verdict, done = self._task, self.verdict, self.state.done
        return CodeFixObservation(
            task_id=task.id,
            broken_code=task.broken_code,
            description=task.description,
            difficulty=task.difficulty,
            prompt=EPISODE_OVER if done else fix_prompt(task, self._last_try, shared["feedback"]),
            score=verdict.score if verdict else 0.0,
            tests_passed=verdict.tests_passed if verdict else 0,
            total_tests=len(task.cases),
            attempts_left=TRIES - self.state.step_count,
            **shared,
        )
