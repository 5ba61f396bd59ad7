"""`fix`: repair one program, in up to five tries."""

from collections.abc import Mapping
from typing import Any

from code_review_env.environments.episodes.answers import read_code
from code_review_env.environments.episodes.base import NO_MORE_CALLS, BaseEnvironment, StepOutcome
from code_review_env.environments.episodes.code import TOOL_INSTRUCTION, TRIES, SubmitCode
from code_review_env.environments.episodes.prompts import (
    CODE_FORMAT,
    EPISODE_OVER,
    examples,
    fenced,
)
from code_review_env.environments.episodes.selection import Selection
from code_review_env.environments.episodes.tools import Cost, cost_of_code
from code_review_env.environments.fix import rule_agent
from code_review_env.errors import UserError, quoted
from code_review_env.graders import Status, Verdict, grade_fix
from code_review_env.graders.feedback import tests_feedback
from code_review_env.models import CodeFixAction, CodeFixObservation
from code_review_env.tasks import FixTask


class SubmitFix(SubmitCode):
    @classmethod
    def action(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "fixed_code" if name == "code" else name: value for name, value in arguments.items()
        }


class FixEnvironment(BaseEnvironment[CodeFixAction, CodeFixObservation]):
    name = "fix"
    action_type, observation_type = CodeFixAction, CodeFixObservation
    tools, tool_instruction = (SubmitFix,), TOOL_INSTRUCTION

    verdict: Verdict | None = None  # of the last try

    @classmethod
    def read_action(
        cls, said: str, seen: CodeFixObservation | None = None
    ) -> tuple[CodeFixAction, bool]:
        code, readable = read_code(said, seen.broken_code, seen.prompt) if seen else read_code(said)
        return CodeFixAction(fixed_code=code), readable

    @classmethod
    def rule_action(cls, seen: CodeFixObservation) -> CodeFixAction:
        return CodeFixAction(fixed_code=rule_agent.fix(seen))

    @classmethod
    def action_name(cls, action: CodeFixAction) -> str:
        return "fix_code"

    def cost(self, action: CodeFixAction) -> Cost:
        return cost_of_code(len(action.fixed_code))

    @classmethod
    def tool_reply(cls, seen: CodeFixObservation) -> str:
        then = NO_MORE_CALLS if seen.done else f"Tries left: {seen.attempts_left}."
        return f"{seen.feedback}\n\n{then}"

    @property
    def task_id(self) -> str:
        return self._task.id

    def _begin(self, selection: Selection) -> None:
        self._task = selection.entries[0].task_as(FixTask)
        self._last_try: str | None = None
        self.verdict = None

    def _play(self, action: CodeFixAction) -> StepOutcome:
        task = self._task
        if action.task_id not in (None, task.id):
            raise UserError(f"task_id is {quoted(action.task_id)}, but {task.id} is running.")
        self.verdict = verdict = grade_fix(task, action.fixed_code)
        self._last_try = action.fixed_code
        done = verdict.status == Status.PASSED or self.state.step_count + 1 == TRIES
        record = {"task_id": task.id, "difficulty": task.difficulty, "status": verdict.status.value}
        return StepOutcome(verdict.score, tests_feedback(verdict), record, done, verdict.status)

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


def fix_prompt(task: FixTask, last_try: str | None, feedback: str) -> str:
    parts = [
        f"Repair this Python program. What it is meant to do:\n{task.description.strip()}",
        fenced(task.broken_code, "python"),
        examples(task.cases),
    ]
    if last_try is not None:
        parts += [f"Your last try:\n{fenced(last_try, 'python')}", feedback]
    return "\n\n".join([*filter(None, parts), CODE_FORMAT])
