"""Records what a program does, and finds the inputs on which changed code does otherwise."""

import random
from collections.abc import Sequence, Set
from pathlib import Path

from code_review_env.authoring.generator.examples import variations
from code_review_env.authoring.generator.modules import Unusable
from code_review_env.authoring.generator.programs import Program
from code_review_env.authoring.generator.source import Source
from code_review_env.graders.compare import satisfies
from code_review_env.sandbox import (
    SANDBOX,
    CodecError,
    Ending,
    Expression,
    Job,
    Outcome,
    Raised,
    Sandbox,
    compile_expression,
)
from code_review_env.sandbox.one_file.codec import decode
from code_review_env.tasks import Case
from code_review_env.tasks.literals import to_literal

TIME_LIMIT = 0.5  # seconds; a case runs at most _LINES lines, which take well under a millisecond

_INPUTS = 72
_LINES = 2_000
_LINES_WHEN_CHANGED = 10 * _LINES
_MAX_EXPECT_CHARS = 600
_MOST_HANGS = 3
_FUEL = Path(__file__).with_name("fuel.py").read_text(encoding="utf-8")
_ACCIDENTS = frozenset(("OutOfFuel", "MemoryError", "RecursionError", "ImportError", "NameError"))
_OTHER_SEEDS = (Sandbox(seed=1), Sandbox(seed=2))


class Oracle:
    def __init__(self, program: Program, source: Source, rng: random.Random) -> None:
        self._source = source
        examples = list(dict.fromkeys(program.examples))[: _INPUTS // 2]
        if error := SANDBOX.run(Job(source.text, [[]])).error:
            raise Unusable("does not load in the sandbox", str(error))
        given = self._record(examples, trusted=True)
        if not any(case.expect for case in given):
            raise Unusable("has no example that returns plain data")
        varied = variations([case.run for case in given], source, rng)[: _INPUTS - len(given)]
        self.cases = self._repeatable(given + self._record(varied, trusted=False))
        self.examples = [case for case in given if case in self.cases]
        if len(self.examples) <= len(given) / 2:
            raise Unusable("does not give the same results every time")
        self._expressions = _fuelled([case.run for case in self.cases], _LINES_WHEN_CHANGED, True)

    def exposing(self, code: str, absurd: Set[str] = frozenset()) -> list[Case] | None:
        """The cases that `code` fails. None if it hangs, trips on a name or raises the `absurd`."""
        report = SANDBOX.run(Job(code, [self._expressions], _FUEL, 2 * TIME_LIMIT))
        if report.ending != Ending.FINISHED:
            return None
        failed = [(c, o) for c, o in zip(self.cases, report.outcomes) if not satisfies(c, o)]
        raised = {name for _, o in failed if isinstance(o, Raised) for name in o.classes}
        return None if raised & (_ACCIDENTS | absurd) else [case for case, _ in failed]

    def _record(self, calls: list[str], trusted: bool) -> list[Case]:
        calls = [call for call in calls if _compiles(call)]
        outcomes = _outcomes(self._source.text, calls)
        cases = (self._case(*pair, trusted) for pair in zip(calls, outcomes))
        return [case for case in cases if case]

    def _case(self, call: str, outcome: Outcome | None, trusted: bool) -> Case | None:
        if outcome is None:
            return None
        if isinstance(outcome, Raised):
            # An error that the code doesn't raise on purpose means an input it was never meant for.
            line = self._source.lines[outcome.line - 1].lstrip() if outcome.line else ""
            meant = line.startswith("raise") or (
                trusted and line and {"TypeError", "OSError"}.isdisjoint(outcome.classes)
            )
            ours = _ACCIDENTS.intersection(outcome.classes)
            return Case(run=call, raises=outcome.classes[0]) if meant and not ours else None
        try:
            value = decode(outcome.encoded, plain_only=True)
        except CodecError:
            return None
        # A right answer may round differently, as long as it is close.
        compare = "approx" if _has_float(value) else "exact"
        expect = to_literal(value)
        if len(expect) > _MAX_EXPECT_CHARS or "nan" in expect.replace("'", " ").split():
            return None
        return Case(run=call, expect=expect, compare=compare)  # type: ignore[arg-type]

    def _repeatable(self, cases: list[Case]) -> list[Case]:
        """Those that don't depend on chance, addresses, the order of a set, or earlier cases."""
        for sandbox in _OTHER_SEEDS:
            cases = cases[::-1]
            outcomes = _outcomes(self._source.text, [case.run for case in cases], sandbox)
            cases = [case for case, o in zip(cases, outcomes) if o and satisfies(case, o)]
        return cases


def _outcomes(code: str, calls: list[str], sandbox: Sandbox = SANDBOX) -> list[Outcome | None]:
    """None for a call that hangs or crashes. After a few of those, the rest aren't tried."""
    outcomes: list[Outcome | None] = []
    for _ in range(_MOST_HANGS):
        if remaining := _fuelled(calls[len(outcomes) :], _LINES, False):
            job = Job(code, [[call] for call in remaining], _FUEL, 2 * TIME_LIMIT)
            outcomes += [*sandbox.run(job).outcomes, None][: len(remaining)]
    return outcomes


def _fuelled(calls: Sequence[str], lines: int, give_up: bool) -> list[Expression]:
    return [Expression(f"refuel({lines}, {give_up})\n{call}") for call in calls]


def _compiles(call: str) -> bool:
    try:
        return bool(compile_expression(call))
    except (SyntaxError, ValueError):
        return False


def _has_float(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_has_float, value.values()))
    return isinstance(value, float) or (
        isinstance(value, list | tuple) and any(map(_has_float, value))
    )
