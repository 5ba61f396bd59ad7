"""Within a child: runs pytest, which is ours or the repository's own."""

from __future__ import annotations

import ast
import gc
import os
import posixpath
import sys
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from code_review_env.sandbox.common.recorder import Recorder
from code_review_env.sandbox.common.records import tell
from code_review_env.sandbox.warm.reproducer import FILENAME, Job, Pause, empty_module

_GARBAGE_BATCH = 20_000  # Python's own 700 has it search a growing session over and over
_NO_TESTS = 5

stand_ins: list[object] = []  # plugins that go with our own pytest


def warm_up(folder: str, arguments: list[str]) -> None:
    """In the fork server: imports all of our pytest, and has the interpreter specialise it."""
    example = Path(folder, "test_warm_up.py")
    example.write_text("def test_passes(tmp_path): pass\ndef test_fails(): assert False\n")
    import_path = sys.path[:]
    places = [f"--rootdir={folder}", f"--basetemp={folder}/tmp", f"--config-file={os.devnull}"]
    for _ in range(3):
        pytest.main([*arguments, "--assert=plain", *places, f"--confcutdir={folder}", str(example)])
    sys.path[:] = import_path
    del sys.modules[example.stem]


def run(job: Job, pause: Pause) -> int:
    gc.set_threshold(_GARBAGE_BATCH)
    plugins = [*stand_ins, Recorder(job, tell, lambda: pause(None))]
    if job["code"] is not None:
        plugins.append(_Reproducer(job, pause))
    if job["tests"]["quiet"]:
        for fd in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), fd)
    return int(pytest.main(job["arguments"], plugins) not in (0, _NO_TESTS))


class _Reproducer:
    """Puts the code in the place of the run's one test file, so that it gets those fixtures."""

    def __init__(self, job: Job, pause: Pause) -> None:
        self._job, self._pause = job, pause
        self._beside = Path(job["tree"], job["tests"]["targets"][0])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_pycollect_makemodule(self, parent: Any) -> Generator[None, Any, None]:
        made = yield
        module = made.get_result()
        if str(getattr(module, "path", None) or module.fspath) != str(self._beside):
            return
        if hasattr(module, "path"):  # from pytest 7, whose reports can then name the reproducer
            name = posixpath.join(posixpath.dirname(module.nodeid), FILENAME)
            module = pytest.Module.from_parent(parent, path=self._beside, nodeid=name)
        collect = module.collect

        def collect_the_code() -> Any:
            module.obj = self._load(module.config)
            return collect()

        module.collect = collect_the_code
        made.force_result(module)

    def _load(self, config: Any) -> ModuleType:
        self._pause(module := empty_module(self._beside))
        source = code = self._job["code"]
        if not self._job["tests"]["quiet"]:
            source = ast.parse(code, FILENAME)
            with suppress(ImportError, AttributeError):  # only the messages are poorer without
                from _pytest.assertion.rewrite import rewrite_asserts

                if int(pytest.__version__.partition(".")[0]) != 4:
                    rewrite_asserts(source, code.encode(), FILENAME, config)
        exec(compile(source, FILENAME, "exec", dont_inherit=True), vars(module))
        return module
