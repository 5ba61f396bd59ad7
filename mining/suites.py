"""Runs all of a workspace's tests, so that one bad test or folder costs only itself."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Result, TestResult, Tests

TEST_CPU_SECONDS = 2.0
TOO_SLOW = "TookTooLong"

_MOST_FATAL_TESTS = 8
_REFUSAL = re.compile("PermissionError|BlockingIOError|OSError")


def run_suite(
    workspace: Workspace, overlay: Mapping[str, bytes] | None = None, cases_seconds: float = 0
) -> tuple[Result, set[str]]:
    """Also gives the tests and files that had to be left out, because the run ended in them."""
    tests = Tests(workspace.test_files, None, (), TEST_CPU_SECONDS, cases_seconds=cases_seconds)
    return run_through(workspace, tests, overlay)


def run_through(
    workspace: Workspace, tests: Tests, overlay: Mapping[str, bytes] | None = None
) -> tuple[Result, set[str]]:
    """As `run_suite`, for some of its tests."""
    files, fatal, broken = list(tests.targets), set[str](), set[str]()
    while files:
        result = workspace.run_tests(
            replace(tests, targets=files, dropped={*tests.dropped, *fatal}), overlay
        )
        if never_began(result) and not broken:
            broken = under_a_broken_conftest(workspace, files)
            if broken and (files := [path for path in files if path not in broken]):
                continue
        ended_in = {test.name for test in result.failures if test.outcome == "unfinished"}
        if not ended_in:
            return result, fatal | broken
        fatal |= ended_in
        if len(fatal) > _MOST_FATAL_TESTS or "CPU time" in (result.stopped or ""):
            return Result(False, result.output, result.stopped), fatal
    return Result(False, ""), fatal


def passing(result: Result) -> list[TestResult]:
    return [test for test in result.tests.values() if test.outcome == "passed"]


def never_began(result: Result) -> bool:
    return not (result.tests or result.reached_the_end)


def was_refused(test: TestResult) -> bool:
    """Whether it seems to have failed for want of a process, a socket or a writable tree."""
    return bool(_REFUSAL.fullmatch(test.error))


def files_of(tests: Iterable[str]) -> list[str]:
    return sorted({name.partition("::")[0] for name in tests})


def under_a_broken_conftest(workspace: Workspace, files: Sequence[str]) -> set[str]:
    """pytest loads the conftest of every file that it is given, and stops if one fails."""
    groups: dict[str, list[str]] = defaultdict(list)
    for path in files:
        folder = posixpath.dirname(path)
        while folder and f"{folder}/conftest.py" not in workspace.tree:
            folder = posixpath.dirname(folder)
        groups[folder].append(path)
    return {
        path
        for group in (groups.values() if len(groups) > 1 else ())
        if never_began(workspace.run_tests(Tests(group[:1], only={"no test"})))
        for path in group
    }
