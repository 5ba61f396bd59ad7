"""Within a child: calls the simple tests of a run's code, with no session of pytest.

A session costs several times as much. Whatever needs one makes the run fail.
"""

from __future__ import annotations

import inspect
import unittest
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import pytest

from code_review_env.sandbox.common.records import tell
from code_review_env.sandbox.common.reproducer import FILENAME, Job, Pause, empty_module

_SET_UP = ("setup", "teardown", "pytest_", "load_tests", "__test__")
_SKIPS = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)


def call_tests(job: Job, pause: Pause) -> int:
    module = empty_module(Path(job["tree"], job["tests"]["targets"][0]))
    pause(module)
    try:
        exec(compile(job["code"], FILENAME, "exec", dont_inherit=True), vars(module))
        outcomes = set(_call_tests_in(module, lambda: module))
    except _SKIPS:
        outcomes = {"skipped"}
    except BaseException as error:  # with no traceback, which costs more than the test
        tell(name=FILENAME, outcome="failed", error=type(error).__name__)
        return 1
    for outcome in [*sorted(outcomes), "ended"]:
        tell(name=FILENAME, outcome=outcome)
    return 0


def _call_tests_in(holder: Any, instance: Callable[[], Any]) -> Iterator[str]:
    """The outcome of each, up to the first that fails."""
    names = _names_in(holder)
    _require(not any(name.startswith((*_SET_UP, "pytestmark")) for name in names))
    if inspect.isclass(holder) and issubclass(holder, unittest.TestCase):
        yield from _run_test_case(holder)
        return
    for name in names:
        value = getattr(holder, name)
        if not inspect.isclass(value):
            if name.startswith("test") and callable(value):
                yield from (_call(getattr(instance(), name), given) for given in _parameters(value))
        elif issubclass(value, unittest.TestCase) or _is_test_class(name, value):
            yield from _call_tests_in(value, value)


def _call(test: Callable[..., object], arguments: dict[str, Any]) -> str:
    try:
        _require(test(**arguments) is None)
    except _SKIPS:
        return "skipped"
    return "passed"


def _names_in(holder: Any) -> list[str]:
    """In the order of their definitions, which is pytest's."""
    sources = inspect.getmro(holder)[-2::-1] if inspect.isclass(holder) else [holder]
    return [*dict.fromkeys(name for source in sources for name in vars(source))]


def _is_test_class(name: str, value: Any) -> bool:
    is_plain = value.__init__ is object.__init__ and value.__new__ is object.__new__
    return name.startswith("Test") and is_plain


def _run_test_case(case: type[unittest.TestCase]) -> list[str]:
    loader, result = unittest.TestLoader(), unittest.TestResult()
    tests = (getattr(case, name) for name in loader.getTestCaseNames(case))
    _require(not any(hasattr(test, "pytestmark") for test in tests))
    vars(result)["_exc_info_to_string"] = lambda *_: ""
    _require(loader.loadTestsFromTestCase(case).run(result).wasSuccessful())
    return (
        ["skipped"] if result.skipped or result.expectedFailures else ["passed"] * result.testsRun
    )


def _parameters(test: Any) -> Iterator[dict[str, Any]]:
    tables = [_table(mark) for mark in getattr(test, "pytestmark", ())]
    for rows in product(*tables):
        yield {name: value for row in rows for name, value in row.items()}


def _table(mark: pytest.Mark) -> list[dict[str, Any]]:
    _require(mark.name == "parametrize" and set(mark.kwargs) <= {"ids"})
    names, rows = mark.args
    is_bare = isinstance(names, str) and "," not in names
    names = names.replace(",", " ").split() if isinstance(names, str) else names
    table = []
    for row in rows:
        if isinstance(row, type(pytest.param())):
            _require(not row.marks)
            values = row.values
        else:
            values = [row] if is_bare else row
        _require(len(values) == len(names))
        table.append(dict(zip(names, values)))
    _require(bool(table))  # pytest skips a test with no rows
    return table


def _require(condition: bool) -> None:
    if not condition:
        raise RuntimeError("a test failed, or needs pytest")
