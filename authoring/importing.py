"""Makes a fix task of a data set's problem."""

from typing import NamedTuple

from pydantic import ValidationError

from code_review_env.authoring.assertions import record_cases
from code_review_env.authoring.bare_inputs import cases_from_inputs
from code_review_env.authoring.datasets import Problem
from code_review_env.errors import UserError, describe
from code_review_env.graders import Status
from code_review_env.graders.cases import Suite
from code_review_env.tasks import Case, FixTask


class Imported(NamedTuple):
    task: FixTask
    inputs_left_out: int


def to_task(problem: Problem) -> FixTask:
    return import_problem(problem).task


def import_problem(problem: Problem) -> Imported:
    lines = sum(bool(line.strip()) for line in problem.body.splitlines())
    try:
        cases = record_cases(
            problem.solution, problem.tests, problem.called_as, problem.entry_point
        )
        more, left_out = cases_from_inputs(problem, cases)
        task = FixTask(
            id=problem.id,
            env="fix",
            split=problem.split,
            difficulty="easy" if lines <= 4 else "medium" if lines <= 10 else "hard",
            description=problem.description,
            broken_code=problem.broken_code,
            solution=problem.solution,
            cases=_hide_most(cases + more, len(cases), problem),
        )
        return Imported(task, left_out)
    except ValidationError as error:
        raise UserError(f"{problem.id}: {describe(error)}") from None
    except UserError as error:
        raise UserError(f"{problem.id}: {error}") from None


def _hide_most(cases: list[Case], asserted: int, problem: Problem) -> tuple[Case, ...]:
    """A third of the asserted cases is public, but one that the broken code fails stays hidden."""

    def catches_the_bug(some: list[Case]) -> bool:
        return Suite(some, problem.solution).run(problem.broken_code)[0].status != Status.PASSED

    count = max(1, asserted // 3) if len(cases) > 1 else 0
    public = cases[:count]
    if count and not catches_the_bug(cases[count:]):
        telling = next((case for case in reversed(public) if catches_the_bug([case])), None)
        public = [case for case in cases if case is not telling][:count]
    return tuple(case.model_copy(update={"hidden": case not in public}) for case in cases)
