"""`refactor`: clear the stages of a curriculum in turn, in up to five tries each."""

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
from code_review_env.environments.refactor import rule_agent
from code_review_env.graders import StageVerdict, grade_stage
from code_review_env.graders.feedback import stage_feedback
from code_review_env.models import RefactorAction, RefactorObservation
from code_review_env.tasks import RefactorTask, Stage


class RefactorEnvironment(BaseEnvironment[RefactorAction, RefactorObservation]):
    name = "refactor"
    action_type, observation_type = RefactorAction, RefactorObservation
    tools, tool_instruction = (SubmitCode,), TOOL_INSTRUCTION

    verdict: StageVerdict | None = None  # of the last try

    @classmethod
    def read_action(
        cls, said: str, seen: RefactorObservation | None = None
    ) -> tuple[RefactorAction, bool]:
        code, readable = read_code(said, seen.messy_code, seen.prompt) if seen else read_code(said)
        return RefactorAction(code=code), readable

    @classmethod
    def rule_action(cls, seen: RefactorObservation) -> RefactorAction:
        return RefactorAction(code=rule_agent.refactor(seen.messy_code))

    @classmethod
    def action_name(cls, action: RefactorAction) -> str:
        return "refactor_code"

    def cost(self, action: RefactorAction) -> Cost:
        return cost_of_code(len(action.code))

    @classmethod
    def tool_reply(cls, seen: RefactorObservation) -> str:
        then = f"Tries left: {seen.attempts_left}."
        if seen.done:
            then = NO_MORE_CALLS
        elif seen.attempts_left == TRIES:
            then = cls.tool_prompt(seen)
        return f"{seen.feedback}\n\n{then}"

    @property
    def task_id(self) -> str:
        return self._task.id

    def _begin(self, selection: Selection) -> None:
        self._task = selection.entries[0].task_as(RefactorTask)
        self._stages = [s for s in self._task.stages if self.state.difficulty in ("all", s.stage)]
        self._code, self._tries = self._stages[0].messy_code, 0
        self.verdict = None

    def _play(self, action: RefactorAction) -> StepOutcome:
        stage, *later = self._stages
        self.verdict = verdict = grade_stage(stage, action.code, self._task.time_limit)
        self._code, self._tries = action.code, self._tries + 1
        feedback = stage_feedback(verdict)
        if verdict.cleared:
            feedback += f"\nStage {stage.stage} is cleared."
        done = not later if verdict.cleared else self._tries == TRIES
        if verdict.cleared and later:
            self._stages, self._code, self._tries = later, later[0].messy_code, 0
        record = {"task_id": self.task_id, "stage": stage.stage, "cleared": verdict.cleared}
        return StepOutcome(verdict.reward, feedback, record, done, verdict.tests.status)

    def _observe(self, **shared: Any) -> RefactorObservation:
        stage, verdict = self._stages[0], self.verdict
        prompt = refactor_prompt(stage, self._code, shared["feedback"] if self._tries else "")
        return RefactorObservation(
            messy_code=self._code,
            stage=stage.stage,
            description=stage_description(stage),
            prompt=EPISODE_OVER if self.state.done else prompt,
            functional_score=verdict.functional if verdict else 0.0,
            quality_score=verdict.quality if verdict else 0.0,
            attempts_left=TRIES - self._tries,
            **shared,
        )


def stage_description(stage: Stage) -> str:
    return f"{stage.description.strip()}\n\nGoal: {stage.goal}"


def refactor_prompt(stage: Stage, code: str, feedback: str) -> str:
    parts = [
        "Refactor this Python file so that it works, meets the goal, and is clean under Ruff "
        f"(PEP 8, lines of 88 characters). What it does:\n{stage_description(stage)}",
        fenced(code, "python"),
        examples(stage.cases),
        feedback and f"That file is your last try.\n{feedback}",
    ]
    return "\n\n".join([*filter(None, parts), CODE_FORMAT])
