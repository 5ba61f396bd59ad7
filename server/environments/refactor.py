"""`refactor`: clear the stages of a curriculum in turn, in up to five tries each."""

from typing import Any

from code_review_env.graders import StageVerdict, grade_stage
from code_review_env.graders.feedback import stage_feedback
from code_review_env.models import RefactorAction, RefactorObservation
from code_review_env.server.environments.base import TRIES, BaseEnvironment, Move
from code_review_env.server.environments.prompts import (
    EPISODE_OVER,
    refactor_prompt,
    stage_description,
)
from code_review_env.server.environments.selection import Selection
from code_review_env.tasks import RefactorTask


class RefactorEnvironment(BaseEnvironment[RefactorAction, RefactorObservation]):
    name = "refactor"
    verdict: StageVerdict | None = None  # of the last try

    @property
    def task_id(self) -> str:
        return self._task.id

    def _begin(self, selection: Selection) -> None:
        self._task = selection.entries[0].task_as(RefactorTask)
        self._stages = [s for s in self._task.stages if self.state.difficulty in ("all", s.stage)]
        self._code, self._tries = self._stages[0].messy_code, 0
        self.verdict = None

    def _play(self, action: RefactorAction) -> Move:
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
        return Move(verdict.reward, feedback, record, done)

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
