"""Policies for `fix` and `refactor` that don't understand code. Each says whether it would pass."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from code_review_env.environments import spec_of
from code_review_env.environments.blind import auditing
from code_review_env.environments.blind.auditing import Row
from code_review_env.environments.episodes.spec import Spec, TaskT
from code_review_env.parallel import thread_map
from code_review_env.tasks import Case, Entry, Pack, Task
from code_review_env.tasks.field_types import Difficulty

_FUNCTION = re.compile(r"(?m)^def (\w+)")


class Exercise(NamedTuple):
    """A fix task, or one stage of a curriculum."""

    difficulty: Difficulty
    given: str
    solution: str
    cases: Sequence[Case]
    passes: Callable[[str, Sequence[Case]], bool]
    copies: Sequence[str] = ()  # of what earlier stages showed and were answered with


class CodeSpec(Spec[TaskT]):
    """An environment whose answer is one file, and which these policies can so play."""

    def policies(self) -> dict[str, Callable[[Exercise], bool]]:
        return POLICIES

    @abstractmethod
    def exercises(self, task: TaskT) -> list[Exercise]: ...

    def audit(self, pack: Pack) -> Iterator[Row]:
        played = self._exercises_of(auditing.played(pack, self.name))
        for name, policy in {"oracle": oracle, **self.policies()}.items():
            results = zip((e.difficulty for e in played), thread_map(policy, played))
            limit = None if policy is oracle else 0
            yield auditing.row(self.name, name, auditing.TRAIN_PAYMENT, limit, results)

    def blind_payments(self, entries: Sequence[Entry]) -> dict[str, float]:
        played = self._exercises_of(entries)
        return {name: fmean(thread_map(p, played)) for name, p in self.policies().items()}

    def _exercises_of(self, entries: Sequence[Entry]) -> list[Exercise]:
        return [exercise for entry in entries for exercise in exercises(entry.task())]


def exercises(task: Task) -> list[Exercise]:
    spec = spec_of(task.env)
    assert isinstance(spec, CodeSpec)
    return spec.exercises(task)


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


def earlier_stage_copied(exercise: Exercise) -> bool:
    return any(exercise.passes(code, exercise.cases) for code in exercise.copies)


POLICIES: dict[str, Callable[[Exercise], bool]] = {
    policy.__name__.replace("_", " "): policy
    for policy in (unchanged_code, empty_code, constant_result, table_of_public_cases)
}
