"""`fix`: repair one program against its tests."""

from collections.abc import Sequence
from typing import Any

from code_review_env.environments.blind import do_nothing
from code_review_env.environments.blind.blind_code import CodeSpec, Exercise
from code_review_env.environments.episodes.spec import Checked
from code_review_env.graders import Status, grade_fix
from code_review_env.graders.feedback import tests_feedback
from code_review_env.registry import Trajectory
from code_review_env.tasks import Case, FixTask


class FixSpec(CodeSpec[FixTask]):
    name, task_type = "fix", FixTask
    example_action = {"fixed_code": "def add(a, b):\n    return a + b\n"}
    page = f"{__name__}.page:PAGE"

    def load_environment(self) -> type[Any]:
        from code_review_env.environments.fix.episode import FixEnvironment

        return FixEnvironment

    def episode_score(self, trajectory: Trajectory) -> float:
        return float(trajectory["rewards"][-1])

    def payment(self, trajectory: Trajectory) -> float:
        return float(trajectory["rewards"][-1] == 1)

    def describe(self, task: FixTask) -> str:
        return task.description

    def check(self, task: FixTask, result: Checked) -> None:
        solved = grade_fix(task, task.solution)
        if solved.status != Status.PASSED:
            result.faults.append(f"the solution does not pass. {tests_feedback(solved)}")
        broken = grade_fix(task, task.broken_code)
        if broken.status == Status.PASSED:
            result.faults.append("the broken code passes every test")
        elif not (broken.hidden_failed and any(case.hidden for case in task.cases)):
            result.warnings.append(
                "no hidden case catches the bug, so a table of answers would pass"
            )
        if not result.faults:
            do_nothing.check(task.broken_code, task.solution, task.cases, task.time_limit, result)
        if len(task.cases) > 1 and all(case.hidden for case in task.cases):
            result.warnings.append("no case is public, so feedback can show nothing")

    def exercises(self, task: FixTask) -> list[Exercise]:
        def fixes(code: str, cases: Sequence[Case]) -> bool:
            return grade_fix(task.model_copy(update={"cases": cases}), code).status == Status.PASSED

        return [Exercise(task.difficulty, task.broken_code, task.solution, task.cases, fixes)]


SPEC = FixSpec()
