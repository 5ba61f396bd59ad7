"""One program with its proven bugs and rewrites, from which its tasks are put together."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

from code_review_env.authoring.generator.bugs import KINDS
from code_review_env.authoring.generator.oracle import Oracle
from code_review_env.authoring.generator.programs import Program
from code_review_env.authoring.generator.rewrites import REWRITES
from code_review_env.authoring.generator.source import (
    Change,
    Finder,
    Source,
    repetitions,
    seeded,
    shape,
)
from code_review_env.tasks import Case

_BUGS_TRIED = 64
_REWRITES_TRIED = 28
_PUBLIC_CASES = 3
_HIDDEN_CASES = range(5, 11)
_WRONG_TYPE = frozenset(("TypeError", "AttributeError"))

Item = TypeVar("Item")


@dataclass(frozen=True)
class Bug:
    kind: str
    change: Change
    lines: frozenset[int]
    exposed_by: Sequence[Case]
    exposure: float  # the share of the program's inputs that show it


class Workbench:
    def __init__(self, program: Program, seed: int) -> None:
        """Raises Unusable."""
        self.program = program
        self.rng = seeded(seed, program.name)
        self.source = Source(program.code)
        self.oracle = Oracle(program, self.source, self.rng)
        body = self.source.tree.body
        self._roots = [n for n in body if program.target in (None, getattr(n, "name", ""))]
        self.public = self.oracle.examples[:_PUBLIC_CASES]
        # A call that the description or the code shows can't be a hidden case.
        shown = _squeezed(program.description + program.code)
        last_lines = ((case, case.run.rpartition("\n")[2]) for case in self.oracle.cases)
        self._hideable = [
            c for c, line in last_lines if c not in self.public and _squeezed(line) not in shown
        ]
        self.bugs = list(self._proven_bugs())
        self.rewrites = list(self._proven_rewrites())

    def cases_for(self, bugs: Sequence[Bug]) -> tuple[Case, ...] | None:
        """Public and hidden cases. None unless each bug, alone, fails a hidden one."""
        catching = [[case for case in self._hideable if case in bug.exposed_by][:2] for bug in bugs]
        if not all(catching):
            return None
        # Examples come before variations, which are used only where they must be.
        examples = [case for case in self._hideable if case in self.oracle.examples]
        usual = self._hideable[: max(_HIDDEN_CASES[0], min(len(examples), _HIDDEN_CASES[-1]))]
        hidden = dict.fromkeys(chain(usual, *catching))
        return (*self.public, *(case.model_copy(update={"hidden": True}) for case in hidden))

    def spare_cases(self) -> Iterator[Case]:
        """Every case that could be a hidden one, as such."""
        yield from (case.model_copy(update={"hidden": True}) for case in self._hideable)
        if variants := self.program.variants:
            yield Case(run=variants.probe, expect="False", compare="truthy", hidden=True)

    def _candidates(self, finders: Iterable[Finder], most: int) -> list[tuple[int, Change, str]]:
        """Changes with distinct results, from each finder in turn so that none crowds the rest."""
        found = [[(n, c) for c in self.source.find(f, self._roots)] for n, f in enumerate(finders)]
        for changes in found:
            self.rng.shuffle(changes)
        self.rng.shuffle(found)
        results = {self.source.text}
        chosen = []
        for number, change in in_turn(found):
            code = self.source.apply(change)
            if code and code not in results:
                results.add(code)
                chosen.append((number, change, code))
            if len(chosen) == most:
                break
        return chosen

    def _proven_bugs(self) -> Iterator[Bug]:
        """A change that no input exposes is neither a bug nor known to be sound, and is dropped."""
        finders = (kind.find for kind in KINDS.values())
        repeated = repetitions(self.source.text)
        for number, change, code in self._candidates(finders, _BUGS_TRIED):
            kind = list(KINDS)[number]
            absurd = _WRONG_TYPE if KINDS[kind].mix_up else frozenset()
            if repetitions(code) <= repeated and (exposed_by := self.oracle.exposing(code, absurd)):
                exposure = len(exposed_by) / len(self.oracle.cases)
                yield Bug(kind, change, self.source.lines_of(change), exposed_by, exposure)

    def _proven_rewrites(self) -> Iterator[Change]:
        for _, change, code in self._candidates(REWRITES, _REWRITES_TRIED):
            if (
                _widest(code) <= max(88, _widest(self.source.text))
                and self.oracle.exposing(code) == []
            ):
                yield change


class Distinct:
    """Tells whether code is new, by its normalised syntax tree."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def admit(self, *codes: str) -> bool:
        shapes = set(map(shape, codes))
        is_new = len(shapes) == len(codes) and not shapes & self._seen
        self._seen |= shapes if is_new else set()
        return is_new


def in_turn(groups: Iterable[Iterable[Item]]) -> Iterator[Item]:
    """One from each, round and round, drawing no further ahead than it must."""
    waiting = deque(map(iter, groups))
    while waiting:
        group = waiting.popleft()
        for item in islice(group, 1):
            waiting.append(group)
            yield item


def _squeezed(text: str) -> str:
    return re.sub(r"\s|\.\.\.", "", text)


def _widest(code: str) -> int:
    return max(map(len, code.split("\n")))
