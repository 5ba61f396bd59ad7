"""Runs pytest inside a child, and tells the server of each test as it ends."""

import ast
import asyncio
import gc
import inspect
import os
import random
import signal
import sys
import time
from collections.abc import Generator, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.assertion.rewrite import rewrite_asserts

from code_review_env.sandbox.common.records import tell
from code_review_env.sandbox.warm import fixtures
from code_review_env.sandbox.warm.reproducers import FILENAME, Job, Pause, empty_module

# They need a terminal or a writable tree, or collect garbage at the end of every run.
_OFF = """cacheprovider stepwise faulthandler pastebin junitxml doctest setupplan
unraisableexception threadexception"""
# A repository's settings may name plugins that are absent, or make new warnings into errors.
_SETTINGS = """addopts= filterwarnings= required_plugins= minversion=0 strict=false log_cli=false
strict_config=false strict_markers=false log_file= console_output_style=classic"""
_ARGUMENTS = [
    *(f"-pno:{name}" for name in _OFF.split()),
    *(f"-o{setting}" for setting in _SETTINGS.split()),
    *("--assert=plain", "--continue-on-collection-errors"),
    *("--disable-warnings", "--no-header", "--color=no", "--quiet"),
]
_GARBAGE_BATCH = 20_000  # Python's own 700 has it search a growing session over and over
_SLEEP_FACTOR = 5  # a test may sleep this many times as long as it may compute


def warm_up(folder: str) -> None:
    """Does once, in the fork server, what is the same for every run: most of a small one's cost."""
    example = Path(folder, "test_warm_up.py")
    example.write_text("def test_passes(tmp_path): pass\ndef test_fails(): assert False\n")
    import_path = sys.path[:]
    places = [f"--rootdir={folder}", f"--basetemp={folder}/tmp", f"--config-file={os.devnull}"]
    for _ in range(3):  # until the interpreter has specialised the code
        pytest.main([*_ARGUMENTS, *places, f"--confcutdir={folder}", str(example)])
    sys.path[:] = import_path
    del sys.modules[example.stem]


def run(job: Job, pause: Pause) -> int:
    tests = job["tests"]
    arguments = [
        *_ARGUMENTS,
        *tests["options"],
        *(f"-p{plugin}" for plugin in job["plugins"]),
        *(f"--rootdir={job['tree']}", f"--confcutdir={job['tree']}"),
        f"--basetemp={job['scratch']}/pytest",
        f"--tb={'no' if tests['quiet'] else 'short'}",
        f"--capture={'sys' if job['code'] is None and not tests['quiet'] else 'no'}",
        *([] if job["configured"] else [f"--config-file={os.devnull}"]),
        *(f"./{target}" for target in tests["targets"]),
    ]
    gc.set_threshold(_GARBAGE_BATCH)
    plugins = [fixtures, _Recorder(job, pause)]
    if job["code"] is not None:
        plugins.append(_Reproducer(job, pause))
    if tests["quiet"]:
        arguments += [] if job["uses_caplog"] else ["-pno:logging-plugin"]
        for fd in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), fd)
    status = pytest.main(arguments, plugins)
    return int(status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED))


def _name(node: Any) -> str:
    return str(node.nodeid.partition("[")[0])


class TookTooLong(BaseException):
    pass


def _interrupt(*_: object) -> None:
    raise TookTooLong


class _Recorder:
    def __init__(self, job: Job, pause: Pause) -> None:
        self._job, self._pause, self._tests = job, pause, (tests := job["tests"])
        self._wanted = {part for name in tests["only"] or () for part in name.split("::")}
        self._failed: set[str] = set()
        self._outcome, self._error, self._slept = "", "", 0.0
        if tests["each_cpu_seconds"]:
            signal.signal(signal.SIGPROF, _interrupt)
            self._sleep, time.sleep = time.sleep, self._counted_sleep

    def _counted_sleep(self, seconds: Any, /) -> None:
        self._slept += seconds
        if self._slept > _SLEEP_FACTOR * self._tests["each_cpu_seconds"]:
            raise TookTooLong
        self._sleep(seconds)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, name: str) -> list[Any] | None:
        """Collecting a large file would cost more than the few tests that are wanted."""
        return [] if self._wanted and name not in self._wanted else None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        names = list(zip(items, map(_name, items)))
        if self._job["code"] is None:
            self._pause(None)
        if (tests := self._job["tests"])["targets"] != self._tests["targets"]:
            files = set(tests["targets"])  # a few of those that a nursery has collected
            names = [(item, name) for item, name in names if name.partition("::")[0] in files]
        self._tests, dropped, only = tests, tests["dropped"], tests["only"]
        items[:] = [
            i for i, name in names if name not in dropped and (only is None or name in only)
        ]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            tell(name=_name(report), outcome="failed", error="CollectError")
        elif report.skipped:
            tell(name=_name(report), outcome="skipped")
        elif report.nodeid.endswith(".py"):
            tell(name=report.nodeid, outcome="collected")  # a sign of life

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        result = yield  # which raises if the session is cut short, whatever its status then is
        tell(name="", outcome="ended")
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        tell(name=_name(item), outcome="unfinished")
        self._outcome, self._error, self._slept = "passed", "", 0.0
        if self._job["code"] is None:
            random.seed(0)  # or a test's luck would hang on which others are run, and hidden
        started = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, self._tests["each_cpu_seconds"])
        try:
            result = yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        tell(
            name=_name(item),
            outcome=self._outcome,
            error=self._error,
            defined_in=(definition := _definition(item)),
            seconds=time.process_time() - started + self._slept,
        )
        if self._outcome == "failed":
            self._failed.add(definition)
            most = self._tests["most_failures"]
            if most and (len(self._failed) > most or self._error == TookTooLong.__name__):
                os._exit(1)
        return result

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, Any]:
        report = yield
        if report.failed:
            self._outcome, self._error = "failed", call.excinfo.typename if call.excinfo else ""
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:  # as a subtest may, in a test that then passes
            self._outcome = "failed"
        elif report.skipped and self._outcome == "passed":
            self._outcome = "skipped"


def _definition(item: Any) -> str:
    function = inspect.unwrap(getattr(item, "function", None) or _definition)
    path = getattr(getattr(function, "__code__", None), "co_filename", "")
    root = f"{item.config.rootpath}/"
    return f"{path.removeprefix(root)}::{getattr(function, '__qualname__', '')}"


class _Reproducer:
    """Puts the code in the place of the run's one test file, so that it gets those fixtures."""

    def __init__(self, job: Job, pause: Pause) -> None:
        self._job, self._pause = job, pause

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path, parent: Any) -> pytest.Module:
        load = self._load

        class Loaded(pytest.Module):
            def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
                self.obj = load(self)
                return super().collect()

        return Loaded.from_parent(parent, path=module_path, nodeid=FILENAME)

    def _load(self, collector: pytest.Module) -> ModuleType:
        self._pause(module := empty_module(collector.path))
        source = code = self._job["code"]
        if not self._job["tests"]["quiet"]:
            source = ast.parse(code, FILENAME)
            rewrite_asserts(source, code.encode(), FILENAME, collector.config)
        exec(compile(source, FILENAME, "exec", dont_inherit=True), vars(module))
        return module

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: Any) -> None:
        """An async test runs even where the repository has no plugin for that."""
        test = pyfuncitem.obj
        if inspect.iscoroutinefunction(test):
            pyfuncitem.obj = lambda **given: asyncio.run(test(**given))
