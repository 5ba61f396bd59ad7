"""`refactor`: a curriculum of three stages, scored on tests and Ruff."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from code_review_env.environments.blind import do_nothing
from code_review_env.environments.blind.blind_code import CodeSpec, Exercise, earlier_stage_copied
from code_review_env.environments.episodes.spec import Checked
from code_review_env.environments.refactor.copying import copies
from code_review_env.graders import grade_stage
from code_review_env.graders.episodes import rewards_by, tidy
from code_review_env.graders.feedback import stage_feedback
from code_review_env.registry import Trajectory
from code_review_env.tasks import Case, RefactorTask, Stage


class RefactorSpec(CodeSpec[RefactorTask]):
    name, task_type = "refactor", RefactorTask
    example_action = {"code": "def add(a, b):\n    return a + b\n"}
    page = f"{__name__}.page:PAGE"

    def load_environment(self) -> type[Any]:
        from code_review_env.environments.refactor.episode import RefactorEnvironment

        return RefactorEnvironment

    def episode_score(self, trajectory: Trajectory) -> float:
        last = [rewards[-1] for rewards in rewards_by("stage", trajectory).values()]
        return tidy(sum(last) / _stage_count(trajectory))

    def payment(self, trajectory: Trajectory) -> float:
        cleared = sum(bool(step["cleared"]) for step in trajectory["history"])
        return cleared / _stage_count(trajectory)

    def describe(self, task: RefactorTask) -> str:
        return task.stages[0].description

    def check(self, task: RefactorTask, result: Checked) -> None:
        for stage, exercise in zip(task.stages, self.exercises(task)):
            result.faults += stage_faults(stage, task.time_limit)
            whose = f"the {stage.stage}"
            do_nothing.check(
                stage.messy_code, stage.solution, stage.cases, task.time_limit, result, whose
            )
            if earlier_stage_copied(exercise):
                result.faults.append(
                    f"the {stage.stage} stage is cleared by a copy of an earlier stage's file or "
                    "answer. Give it code of its own."
                )

    def policies(self) -> dict[str, Callable[[Exercise], bool]]:
        return {**super().policies(), "earlier stage copied": earlier_stage_copied}

    def exercises(self, task: RefactorTask) -> list[Exercise]:
        def clears(stage: Stage, code: str, cases: Sequence[Case]) -> bool:
            with_cases = stage.model_copy(update={"cases": cases})
            return grade_stage(with_cases, code, task.time_limit).cleared

        return [
            Exercise(
                s.stage,
                s.messy_code,
                s.solution,
                s.cases,
                partial(clears, s),
                copies(task.stages[:number], s),
            )
            for number, s in enumerate(task.stages)
        ]


def stage_faults(stage: Stage, time_limit: float) -> Iterator[str]:
    solved = grade_stage(stage, stage.solution, time_limit)
    if solved.reward != 1:
        yield f"the {stage.stage} solution earns {solved.reward:.2f}. {stage_feedback(solved)}"
    if grade_stage(stage, stage.messy_code, time_limit).cleared:
        yield f"the {stage.stage} stage is cleared by its messy code"


def _stage_count(trajectory: Trajectory) -> int:
    return 3 if trajectory.get("difficulty", "all") == "all" else 1


SPEC = RefactorSpec()
