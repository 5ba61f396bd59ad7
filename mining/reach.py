"""What one run of a suite showed: how long each test takes, and which functions it enters."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import BaseModel

SLOW_SECONDS = 0.5
_QUICK_SUITE_SECONDS = 2.0
_REFUSED_SECONDS = 0.1  # for a test that wants a process or a socket
_LEAST_COST = 1 / 128


class Surveyed(NamedTuple):
    name: str
    defined_in: str
    seconds: float


class Piece(BaseModel, frozen=True):
    """Of some test files. A test that failed is not in it, unless it was stopped for its time."""

    files: dict[str, str] = {}  # the id of each whose tests could all be tried
    tests: tuple[Surveyed, ...] = ()
    slow: tuple[str, ...] = ()
    refused: int = 0  # tests that may pass on another runner, and whose cost is unknown
    # By `PATH::QUALIFIED_NAME`: a number in hexadecimal, with a bit for each test that enters it.
    entered: dict[str, str] = {}


@dataclass(frozen=True)
class Reach:
    """With no pieces, the suite counts as quick."""

    pieces: Sequence[Piece] = ()
    is_quick: bool = True  # then every commit runs all of it
    slow: frozenset[str] = frozenset()
    files: Mapping[str, str] = field(default_factory=dict)
    tests: Mapping[str, Sequence[Surveyed]] = field(default_factory=dict)  # by file
    usual_seconds: float = 0  # of a test that isn't known

    @classmethod
    def of(cls, pieces: Sequence[Piece], is_whole: bool) -> "Reach":
        tests: dict[str, list[Surveyed]] = defaultdict(list)
        for test in (test for piece in pieces for test in piece.tests):
            tests[test.name.partition("::")[0]].append(test)
        slow = frozenset(name for piece in pieces for name in piece.slow)
        seconds = [min(test.seconds, SLOW_SECONDS) for piece in pieces for test in piece.tests]
        kept = [t.seconds for piece in pieces for t in piece.tests if t.name not in slow]
        unknown = _REFUSED_SECONDS * sum(piece.refused for piece in pieces)
        return cls(
            pieces,
            is_whole and sum(kept) + unknown <= _QUICK_SUITE_SECONDS,
            slow,
            {path: id_ for piece in pieces for path, id_ in piece.files.items()},
            dict(tests),
            sum(seconds) / max(1, len(seconds)),
        )

    def knows(self, function: str) -> bool:
        return any(function in piece.entered for piece in self.pieces)

    def entering(self, function: str) -> set[str]:
        found: set[str] = set()
        for piece in self.pieces:
            if bits := int(piece.entered.get(function, "0"), 16):
                found.update(test.name for n, test in enumerate(piece.tests) if bits >> n & 1)
        return found


def as_bits(places: Iterable[int]) -> str:
    return f"{sum(1 << place for place in places):x}"


def rough(seconds: float) -> float:
    """The next power of four, so that the noise of a clock seldom changes a choice."""
    cost = _LEAST_COST
    while cost < seconds:
        cost *= 4
    return cost
