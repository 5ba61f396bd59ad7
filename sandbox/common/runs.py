"""What the repository sandbox is asked, and what it answers."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

MEMORY_BYTES = 1 << 30
SCRATCH_BYTES = 64 << 20
MOST_SCRATCH_FILES = 10_000
MOST_THREADS = 64
OUTPUT_BYTES = 8 << 20


class Limits(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    silent_seconds: float = math.inf  # by the clock, for any one test
    record_bytes: int = 2 << 20  # of what it reports of its tests, which the server must read


LONGEST_RUN = Limits(cpu_seconds=120, wall_seconds=240)


@dataclass(frozen=True)
class Tests:
    """A run of pytest. A test's name is its node id without parameters."""

    targets: Sequence[str]  # files, folders or node ids
    only: Collection[str] | None = None
    dropped: Collection[str] = ()
    each_cpu_seconds: float = 0  # past this a test fails; 0 for no limit
    most_failures: int = 0  # it stops once more tests than this have failed; 0 for never
    options: Sequence[str] = ()
    quiet: bool = True  # no tracebacks, which cost more than most tests
    direct: bool = False  # call the tests in the run's code, with no session or fixtures
    cases_seconds: float = 0  # once a test's cases have taken this long, the rest fail; 0 for never
    seed: int = 0  # of `random`, at the start of each of the repository's tests
    backwards: bool = False  # the last test first
    by_case: bool = False  # results are by whole node ids, which `dropped` may then hold too


class Opening(NamedTuple):
    """What many runs begin with. A nursery does it once, and each run is a fork of that."""

    imports: str = ""  # statements that the run's code begins with
    files: tuple[str, ...] = ()  # to collect for a run without code: its targets, and perhaps more
    takes_sources: bool = False  # its runs have `sources`, and all choose the same tests


@dataclass(frozen=True)
class Run:
    """`code` alone is a script. With `tests`, it is a test module beside their one target."""

    limits: Limits
    code: str | None = None
    tests: Tests | None = None
    overlay: Mapping[str, bytes] = field(default_factory=dict)  # marshalled modules, by path
    traceable: bool = True
    opening: Opening | None = None  # changes what a run costs, and not what it gives
    # Nor do these: for some of the overlay's modules, `patch_between` the tree's and that.
    patches: Mapping[str, bytes] = field(default_factory=dict)
    # On the warm runner, texts that take the place of the tree's files. The run ends at once
    # if it could tell that they aren't in the tree.
    sources: Mapping[str, bytes] = field(default_factory=dict)


class TestResult(NamedTuple):
    """Of one test with all its parameters, or of a file that could not be collected."""

    name: str
    outcome: str  # passed, skipped, failed, or unfinished if the run ended in it
    error: str = ""  # the exception's class
    defined_in: str = ""  # PATH::QUALIFIED_NAME, which for an inherited test differs from `name`
    seconds: float = 0  # computing and sleeping
    probes: frozenset[int] = frozenset()  # what the code added to `__probes__` meanwhile


@dataclass(frozen=True)
class Result:
    """All but `stopped` and `seconds` is the child's own word."""

    passed: bool  # it ended well, and every test in it is known to have passed
    output: str
    stopped: str | None = None  # why it did not end by itself, as a sentence
    tests: Mapping[str, TestResult] = field(default_factory=dict)
    probes_outside_tests: frozenset[int] = frozenset()
    reached_the_end: bool = False  # pytest ran every test that it was to
    inconclusive: bool = False  # nothing failed, but a test was skipped or none ran
    seconds: float = 0  # computing and sleeping, and not waiting for a core

    @property
    def failed(self) -> bool:
        return not (self.passed or self.inconclusive)

    @property
    def is_green(self) -> bool:
        """As CI judges a suite, which may skip some of its tests."""
        return not self.failed and any(test.outcome == "passed" for test in self.tests.values())

    @property
    def failures(self) -> list[TestResult]:
        return [test for test in self.tests.values() if test.outcome in ("failed", "unfinished")]
