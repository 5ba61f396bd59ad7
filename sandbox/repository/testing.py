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
from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import Any

import _pytest.config
import _pytest.fixtures
import _pytest.terminal
import pytest
from _pytest.assertion.rewrite import rewrite_asserts

from code_review_env.sandbox.repository import fixtures
from code_review_env.sandbox.repository.records import tell
from code_review_env.sandbox.repository.reproducers import FILENAME, Job, Pause, empty_module

# They need a terminal or a writable tree, or collect garbage at the end of every run.
_OFF = """cacheprovider stepwise faulthandler pastebin junitxml doctest setupplan
unraisableexception threadexception"""
_BLOCKED = [f"-pno:{name}" for name in _OFF.split()]
# A repository's settings may name plugins that are absent, or make new warnings into errors.
_SETTINGS = """addopts= filterwarnings= required_plugins= minversion=0 strict=false log_cli=false
strict_config=false strict_markers=false log_file= console_output_style=classic"""
# Set beforehand, since pytest parses its arguments four times over.
_DEFAULTS = {
    "override_ini": _SETTINGS.split(),
    "assertmode": "plain",
    "continue_on_collection_errors": True,
    "disable_warnings": True,
    "no_header": True,
    "color": "no",
    "verbose": -1,
}
_GARBAGE_BATCH = 20_000  # Python's own 700 has it search a growing session over and over
_SLEEP_FACTOR = 5  # a test may sleep this many times as long as it may compute

_prepared: list[Any] = []


def warm_up(folder: str) -> None:
    """Does once, in the fork server, what is the same for every run: most of a small one's cost."""
    example = Path(folder, "test_warm_up.py")
    example.write_text("def test_passes(tmp_path): pass\ndef test_fails(): assert False\n")
    import_path = sys.path[:]
    places = [f"--rootdir={folder}", f"--basetemp={folder}/tmp", f"--config-file={os.devnull}"]
    _pytest.config.get_config(_BLOCKED)  # which imports the plugins
    _look_for_fixtures_only_where_they_are()
    for _ in range(3):  # until the interpreter has specialised the code
        pytest.main([*_BLOCKED, "--assert=plain", *places, f"--confcutdir={folder}", str(example)])
    sys.path[:] = import_path
    del sys.modules[example.stem]
    _prepared.append(config := _pytest.config.get_config(_BLOCKED))
    config.pluginmanager.register(fixtures, "stand-ins")
    vars(config.option).update(_DEFAULTS)


def _look_for_fixtures_only_where_they_are() -> None:
    """pytest inspects every attribute of its own thirty plugins, of which a few have fixtures."""
    manager: Any = _pytest.fixtures.FixtureManager
    inspect_plugin, fixture_type = manager.pytest_plugin_registered, type(pytest.fixture(lambda: 0))
    plain = {
        name
        for name, module in sys.modules.items()
        if name.startswith(("_pytest.", __name__))
        and not any(isinstance(value, fixture_type) for value in vars(module).values())
    } - {"_pytest.legacypath"}

    def pytest_plugin_registered(self: Any, plugin: Any, plugin_name: str) -> None:
        is_module = isinstance(plugin, ModuleType)
        home = plugin.__name__ if is_module else str(getattr(plugin, "__module__", ""))
        has_none = home.startswith("_pytest.") and not is_module and "legacypath" not in home
        if not (home in plain or has_none):
            inspect_plugin(self, plugin, plugin_name)

    manager.pytest_plugin_registered = pytest_plugin_registered
    manager._check_for_wrapped_fixture = lambda *_, **__: None  # it only warns


def run(job: Job, pause: Pause) -> int:
    tests = job["tests"]
    arguments = [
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
    config = _prepared.pop()
    config.invocation_params = type(config.invocation_params)(
        args=arguments, plugins=None, dir=Path.cwd()
    )
    config.pluginmanager.register(_Recorder(job, pause))
    if tests["quiet"]:
        _spare_the_output(config, keep_logs=job["uses_caplog"])
    if job["code"] is not None:
        config.pluginmanager.register(_Reproducer(job, pause))
    vars(_pytest.config)["get_config"] = lambda *_, **__: config
    status = pytest.main(arguments)
    return int(status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED))


def _spare_the_output(config: Any, keep_logs: bool) -> None:
    """Reporting a quick test costs more than running it."""
    for fd in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), fd)
    if not keep_logs:
        config.pluginmanager.set_blocked("logging-plugin")
    reporter = _pytest.terminal.TerminalReporter
    for hook in [name for name in vars(reporter) if name.startswith("pytest_runtest_log")]:
        delattr(reporter, hook)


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
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, Any]:
        if self._tests["quiet"]:
            item.repr_failure = item._repr_failure_py = lambda *_, **__: "failed"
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
        collector: Any = pytest.Module.from_parent(parent, path=module_path, nodeid=FILENAME)
        collector._getobj = lambda: self._load(collector)
        return collector  # type: ignore[no-any-return]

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
