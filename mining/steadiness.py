"""Finds the tests whose outcome hangs on luck, on the date, or on the tests before them."""

import re
import threading
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from cachetools import LRUCache, cached

from code_review_env.mining.changes import functions, source_of
from code_review_env.mining.suites import TEST_CPU_SECONDS, files_of
from code_review_env.mining.witnesses import definition_of
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Result, Tests

# A test that fails one time in three gets through these once in 650.
_REPEATS = 16
_REPEATING_SECONDS = 0.2  # for each of them
_YEARS_AHEAD = 25
_CALLERS = 2  # how many calls away a clock or a die may lie
_DATE = r"\b(now|utcnow|today|localtime|gmtime|time|time_ns)\(\)|\.now\("
_CLOCK = re.compile(_DATE)
STOPWATCH = re.compile(
    r"\b(timeit|(perf_counter|process_time|thread_time|monotonic|time\.time)(_ns)?\b)"
)
_CHANCE = re.compile(
    rf"{_DATE}|(?i:random)|\b(secrets\.|uuid[14]|getpid|Thread|perf_counter|monotonic|id\()"
)
_FROZEN = re.compile(r"freeze|frozen|time_machine")
_WORD = re.compile(r"[A-Za-z_]\w+")
_CONSTANT = re.compile(r"(?m)^(\w+) = .*")
_NUMBER = re.compile(r"(?<![\w.])(\d{4}|\d{10})(?!\d)")

_steady: LRUCache[str, bool] = LRUCache(1 << 14)  # by a test's text, so that it is repeated once
_noting = threading.Lock()


def unsteady_tests(workspace: Workspace, first: Result, cases_seconds: float = 0) -> set[str]:
    """Of those that ran in `first`, a run of the whole workspace."""
    ran = {test.name for test in first.tests.values() if test.defined_in}
    tests = Tests(workspace.test_files, ran, (), TEST_CPU_SECONDS, cases_seconds=cases_seconds)
    backwards = workspace.run_tests(replace(tests, seed=1, backwards=True))
    return _differing(first, backwards) | lucky_tests(workspace, first)


def lucky_tests(workspace: Workspace, first: Result) -> set[str]:
    """As `unsteady_tests`, where they will always run in the same order."""
    tree, ran = workspace.tree, [test for test in first.tests.values() if test.defined_in]
    by_clock, by_chance = (_Users(tree, pattern) for pattern in (_CLOCK, _CHANCE))
    unsteady, suspects, room = set[str](), dict[str, str](), _REPEATING_SECONDS
    for test in sorted(ran, key=lambda test: test.seconds):
        text = place.text_in(tree) if (place := definition_of(tree, test)) else ""
        if is_timed(text):
            unsteady.add(test.name)  # however often it passes here, a busy machine can fail it
            continue
        if not by_chance.are_in(text) or (text in _steady and test.outcome == "passed"):
            continue
        if place and _is_dated(text + _constants(tree.text(place.path), text), by_clock):
            unsteady.add(test.name)
        elif (room := room - test.seconds) >= 0:
            suspects[test.name] = text
        elif _CHANCE.search(text):
            unsteady.add(test.name)
    files = files_of(suspects)
    for seed in range(2, 2 + _REPEATS):
        if left := suspects.keys() - unsteady:
            again = Tests(files, left, (), TEST_CPU_SECONDS, seed=seed)
            unsteady |= _differing(first, workspace.run_tests(again, among=files))
    with _noting:
        _steady.update((text, True) for name, text in suspects.items() if name not in unsteady)
    return unsteady


def _differing(first: Result, second: Result) -> set[str]:
    outcomes = ((first.tests.get(name), test) for name, test in second.tests.items())
    return {now.name for was, now in outcomes if was and was.outcome != now.outcome}


def is_steady(mended: Workspace, witness: str) -> bool:
    if _is_dated(witness, _Users(mended.tree, _CLOCK)):
        return False
    runs = _REPEATS * _Users(mended.tree, _CHANCE).are_in(witness)
    return all(mended.run(mended.code_run(witness, quiet=True)).passed for _ in range(runs))


class _Users:
    """The functions of a tree that use something, themselves or through others, by name."""

    def __init__(self, tree: Tree, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        found = [f for path in tree if path.endswith(".py") for f in _uses(tree, path, pattern)]
        self._names = {name for name, _, is_direct in found if is_direct}
        for _ in range(_CALLERS - 1):
            self._names |= {name for name, words, _ in found if words & self._names}

    def are_in(self, code: str) -> bool:
        return bool(self._pattern.search(code) or self._names.intersection(_WORD.findall(code)))


@cached(LRUCache(1 << 14), key=lambda tree, path, p: (tree.ids[path], p), lock=threading.Lock())
def _uses(tree: Tree, path: str, pattern: re.Pattern[str]) -> list[tuple[str, set[str], bool]]:
    """Each function's name and words, and whether it matches. Only of a file that does."""
    source = source_of(text) if pattern.search(text := tree.text(path)) else None
    codes = [(n, source.whole_lines(f)) for n, f in functions(source.tree)] if source else []
    return [
        (_called_by(name), set(_WORD.findall(code)), bool(pattern.search(code)))
        for name, code in codes
    ]


def _called_by(qualified_name: str) -> str:
    *owners, name = qualified_name.split(".")
    return owners[-1] if owners and re.match("__|(?i:setup)", name) else name


def _constants(module: str, test: str) -> str:
    """The lines that define those which the test uses."""
    words = set(_WORD.findall(test))
    return "\n".join(found[0] for found in _CONSTANT.finditer(module) if found[1] in words)


def is_timed(code: str) -> bool:
    return bool(STOPWATCH.search(code)) and not _FROZEN.search(code)


def _is_dated(code: str, by_clock: _Users) -> bool:
    """It reads the clock itself, or sets code that does against a date that is still to come."""
    if _FROZEN.search(code):
        return False
    return bool(_CLOCK.search(code)) or (by_clock.are_in(code) and _are_near(_NUMBER.findall(code)))


def _are_near(numbers: Iterable[str]) -> bool:
    years = (int(n) if len(n) == 4 else datetime.fromtimestamp(int(n), UTC).year for n in numbers)
    return any(0 <= year - datetime.now(UTC).year <= _YEARS_AHEAD for year in years)
