"""Adds hidden cases to a task until no function that does nothing passes it."""

from collections.abc import Sequence

from code_review_env.authoring.generator.oracle import TIME_LIMIT
from code_review_env.authoring.generator.workbench import Workbench
from code_review_env.environments.blind.do_nothing import passing_stubs
from code_review_env.graders import Status
from code_review_env.graders.cases import Suite
from code_review_env.tasks import Case, FixTask, RefactorTask, Task


def hardened(task: Task, bench: Workbench) -> Task | None:
    """None if no input tells some function from a stub."""
    if isinstance(task, FixTask):
        cases = _cases(bench, task.broken_code, task.solution, task.cases)
        return task.model_copy(update={"cases": cases}) if cases else None
    if isinstance(task, RefactorTask):
        stages = tuple(
            stage.model_copy(
                update={"cases": _cases(bench, stage.messy_code, stage.solution, stage.cases)}
            )
            for stage in task.stages
        )
        complete = all(stage.cases for stage in stages)
        return task.model_copy(update={"stages": stages}) if complete else None
    return task


def _cases(
    bench: Workbench, given: str, solution: str, cases: tuple[Case, ...]
) -> tuple[Case, ...] | None:
    def passes(code: str, some: Sequence[Case]) -> bool:
        return Suite(some, time_limit=TIME_LIMIT).run(code)[0].status == Status.PASSED

    while stub := next(passing_stubs(given, solution, cases, TIME_LIMIT), None):
        unused = (case for case in bench.spare_cases() if case not in cases)
        telling = (
            c for c in unused if not passes(stub.code, [c]) and passes(solution, [*cases, c])
        )
        if (case := next(telling, None)) is None:
            return None
        cases += (case,)
    return cases
