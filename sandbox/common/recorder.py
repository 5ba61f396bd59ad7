"""Within a run: a plugin that chooses the tests, and tells the server of each as it ends.

It runs under the repository's own Python and pytest, from 3.8 and 4 on. So it uses public hooks
in their oldest form wherever one serves, and imports nothing of ours.
"""

from __future__ import annotations

import inspect
import os
import random
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from types import ModuleType
from typing import Any

import pytest

_SLEEP_FACTOR = 5  # a test may sleep this many times as long as it may compute


class TookTooLong(BaseException):
    pass


def _interrupt(*_: object) -> None:
    raise TookTooLong


def _name(node: Any) -> str:
    """Without parameters. A file's own name may have a bracket too."""
    path, separator, test = str(node.nodeid).partition("::")
    return path + separator + test.partition("[")[0]


class Recorder:
    """`job` has `tree`, `code` and the fields of `tests`. `collected` may change it."""

    def __init__(
        self, job: dict[str, Any], tell: Callable[..., None], collected: Callable[[], None]
    ) -> None:
        self._job, self._tell, self._collected = job, tell, collected
        self._tests = tests = job["tests"]
        self._wanted = {part for name in tests["only"] or () for part in name.split("::")}
        self._failed: set[str] = set()
        self._seconds: dict[str, float] = {}
        self._outcome, self._error, self._slept = "", "", 0.0
        if tests["each_cpu_seconds"]:
            signal.signal(signal.SIGPROF, _interrupt)
            self._sleep, time.sleep = time.sleep, self._counted_sleep

    def pytest_plugin_registered(self, plugin: object, manager: Any) -> None:
        if plugin is self:
            manager.register(_AsIfFound(self._job["tree"], self._tests["targets"], manager))

    def _counted_sleep(self, seconds: Any, /) -> None:
        if _is_the_main_thread():
            self._slept += seconds
            if self._slept > _SLEEP_FACTOR * self._tests["each_cpu_seconds"]:
                raise TookTooLong
        self._sleep(seconds)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, name: str) -> list[Any] | None:
        """Collecting a large file would cost more than the few tests that are wanted."""
        return [] if self._wanted and name not in self._wanted else None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        names = list(zip(items, map(_name, items)))
        if self._job["code"] is None:
            _prepare_hypothesis(items)
            self._collected()
        if (tests := self._job["tests"])["targets"] != self._tests["targets"]:
            files = set(tests["targets"])  # a few of those that a nursery has collected
            names = [(item, name) for item, name in names if name.partition("::")[0] in files]
        if tests["backwards"]:
            names.reverse()
        self._tests, dropped, only = tests, tests["dropped"], tests["only"]
        items[:] = [
            item
            for item, name in names
            if name not in dropped and item.nodeid not in dropped and (only is None or name in only)
        ]

    def _told_as(self, item: Any) -> str:
        return str(item.nodeid) if self._tests["by_case"] else _name(item)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._tell(name=_name(report), outcome="failed", error="CollectError")
        elif report.skipped:
            self._tell(name=_name(report), outcome="skipped")
        elif report.nodeid.endswith(".py"):
            self._tell(name=report.nodeid, outcome="collected")  # a sign of life

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self) -> Generator[None, Any, None]:
        # It raises if the session is cut short, whatever the status then is.
        if not (yield).excinfo:
            self._tell(name="", outcome="ended")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: Any) -> None:
        if 0 < self._tests["cases_seconds"] < self._seconds.get(_name(item), 0):
            raise TookTooLong

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        self._tell(name=self._told_as(item), outcome="unfinished")
        self._outcome, self._error, self._slept = "passed", "", 0.0
        if self._tests["quiet"]:
            # Even with --tb=no, an old pytest parses every file of each traceback.
            item.repr_failure = item._repr_failure_py = lambda *_, **__: "failed"
        if self._job["code"] is None:
            # Or a test's luck would hang on which others are run, and hidden.
            random.seed(self._tests["seed"])
        started = _cpu_seconds()
        signal.setitimer(signal.ITIMER_PROF, self._tests["each_cpu_seconds"])
        ending = yield
        signal.setitimer(signal.ITIMER_PROF, 0)
        if ending.excinfo:
            return
        self._tell(
            name=self._told_as(item),
            outcome=self._outcome,
            error=self._error,
            defined_in=(definition := _definition(item, self._job["tree"])),
            seconds=(seconds := _cpu_seconds() - started + self._slept),
        )
        self._seconds[_name(item)] = self._seconds.get(_name(item), 0) + seconds
        if self._outcome == "failed":
            self._failed.add(definition)
            most = self._tests["most_failures"]
            if most and (len(self._failed) > most or self._error == TookTooLong.__name__):
                os._exit(1)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        made = yield
        if not made.excinfo and made.get_result().failed:
            self._outcome, self._error = "failed", call.excinfo.typename if call.excinfo else ""

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:  # as a subtest may, in a test that then passes
            self._outcome = "failed"
        elif report.skipped and self._outcome == "passed":
            self._outcome = "skipped"

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: Any) -> None:
        """A reproducer's async test runs even where the repository has no plugin for that."""
        test = pyfuncitem.obj
        is_plugins = "anyio_backend" in pyfuncitem.funcargs or pyfuncitem.get_closest_marker("trio")
        if self._job["code"] is not None and inspect.iscoroutinefunction(test) and not is_plugins:
            import asyncio

            pyfuncitem.obj = lambda **given: asyncio.run(test(**given))


class _AsIfFound:
    """Two kinds of test file that pytest copes with when it finds them, but not as arguments.

    One has a bracket in its path, which would be read as a test's parameters. The other is below a
    conftest that skips its folder, which would end the session.
    """

    def __init__(self, tree: str, targets: list[str], manager: Any) -> None:
        self._tree, self._targets, self._is_widened = tree, targets, False
        self._skips: dict[str, BaseException] = {}
        self._import_conftest: Any = getattr(manager, "_importconftest", None)  # no hook sees it
        manager._importconftest = self._import_unless_skipped

    def _import_unless_skipped(self, path: object, *more: Any, **named: Any) -> Any:
        if not self._skip_of(str(path)):
            try:
                return self._import_conftest(path, *more, **named)
            except pytest.skip.Exception as skip:
                self._skips[os.path.dirname(str(path))] = skip
        empty = ModuleType("conftest")
        empty.__file__ = str(path)
        return empty

    def _skip_of(self, path: str) -> BaseException | None:
        return next((s for folder, s in self._skips.items() if path.startswith(f"{folder}/")), None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: Any) -> None:
        """In place of a path with a bracket, its folder is searched."""
        given = session.config.args
        awkward = [path for path in given if "[" in path.partition("::")[0]]
        if awkward:
            folders = [os.path.dirname(path.partition("[")[0]) for path in awkward]
            folder = os.path.commonpath(folders) or "."
            # pytest 8 searches no folder that another argument lies in.
            given[:] = [folder, *(p for p in given if not _is_among(os.path.normpath(p), [folder]))]
            self._is_widened = True

    def pytest_collectstart(self, collector: Any) -> None:
        if not (self._skips or self._is_widened) or not isinstance(collector, pytest.Module):
            return
        path = str(getattr(collector, "path", None) or collector.fspath)
        if isinstance(collector, pytest.Package):
            return
        files = (target.partition("::")[0] for target in self._targets)
        if self._is_widened and not _is_among(os.path.relpath(path, self._tree), files):
            collector.collect = list  # type: ignore[method-assign]
        elif skip := self._skip_of(path):
            collector.collect = lambda: pytest.skip(str(skip))  # type: ignore[method-assign]

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self._is_widened and any("::" in target for target in self._targets):
            items[:] = [item for item in items if _is_among(item.nodeid, self._targets)]


def _is_among(name: str, targets: Iterable[str]) -> bool:
    starts = (f"{target}{end}" for target in targets for end in ("/", "::", "["))
    return any(f"{name}/".startswith(start) or start in ("/", "./") for start in starts)


# Bound now, since tests freeze and mock the clock.
_process_time, _times = time.process_time, os.times


def _cpu_seconds() -> float:
    return _process_time() + sum(_times()[2:4])


def _is_the_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _prepare_hypothesis(items: list[Any]) -> None:
    """Its table of characters takes seconds to make, which would be held against one test."""
    tests = (getattr(item, "function", None) for item in items)
    if any(getattr(test, "is_hypothesis_test", False) is True for test in tests):
        with suppress(Exception):
            sys.modules["hypothesis.strategies"].text().validate()


def _definition(item: Any, tree: str) -> str:
    function = inspect.unwrap(getattr(item, "function", None) or _definition)
    path = str(getattr(getattr(function, "__code__", None), "co_filename", ""))
    inner = path[len(tree) + 1 :] if path.startswith(f"{tree}/") else path
    return f"{inner}::{getattr(function, '__qualname__', '')}"
