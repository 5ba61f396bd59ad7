"""Policies for `fix` and `refactor` that don't understand code. Each says whether it would pass."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from code_review_env.graders import Status, grade_fix, grade_stage
from code_review_env.tasks import Case, FixTask, RefactorTask, Stage, Task
from code_review_env.tasks.words import Difficulty

_FUNCTION = re.compile(r"(?m)^def (\w+)")


class Exercise(NamedTuple):
    """A fix task, or one stage of a curriculum."""

    difficulty: Difficulty
    given: str
    solution: str
    cases: Sequence[Case]
    passes: Callable[[str, Sequence[Case]], bool]


def exercises(task: Task) -> list[Exercise]:
    if isinstance(task, FixTask):

        def fixes(code: str, cases: Sequence[Case]) -> bool:
            return grade_fix(task.model_copy(update={"cases": cases}), code).status == Status.PASSED

        return [Exercise(task.difficulty, task.broken_code, task.solution, task.cases, fixes)]
    assert isinstance(task, RefactorTask)

    def clears(stage: Stage, code: str, cases: Sequence[Case]) -> bool:
        return grade_stage(stage.model_copy(update={"cases": cases}), code, task.time_limit).cleared

    return [
        Exercise(s.stage, s.messy_code, s.solution, s.cases, partial(clears, s))
        for s in task.stages
    ]


def oracle(exercise: Exercise) -> bool:
    return exercise.passes(exercise.solution, exercise.cases)


def unchanged_code(exercise: Exercise) -> bool:
    return exercise.passes(exercise.given, exercise.cases)


def empty_code(exercise: Exercise) -> bool:
    return exercise.passes("", exercise.cases)


def constant_result(exercise: Exercise) -> bool:
    """Every function returns the commonest public answer."""
    answers = Counter(case.expect for case in exercise.cases if case.expect and not case.hidden)
    answer = max(answers, key=answers.__getitem__, default="None")
    names = dict.fromkeys(_FUNCTION.findall(exercise.given))
    code = "\n\n".join(f"def {name}(*args, **kwargs):\n    return {answer}\n" for name in names)
    return exercise.passes(code, exercise.cases)


def table_of_public_cases(exercise: Exercise) -> bool:
    """A perfect table: every public case is granted, and the given code answers the rest."""
    hidden = [case for case in exercise.cases if case.hidden]
    return exercise.passes(exercise.given, hidden or [Case(run="0", expect="0")])


POLICIES = {
    policy.__name__.replace("_", " "): policy
    for policy in (unchanged_code, empty_code, constant_result, table_of_public_cases)
}
