"""The plugin that the run's pytest is started with."""

from __future__ import annotations

import builtins
import linecache
import os
import sys
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from code_review_env.sandbox.common import records
from code_review_env.sandbox.common.recorder import Recorder
from code_review_env.sandbox.common.reproducer import FILENAME, in_place_of_a_test_file
from code_review_env.sandbox.plain.inside import probes, startup

_NO_TESTS = 5

_getpid, _exit = os.getpid, os._exit  # tests replace them
_PID, _JOB = _getpid(), startup.read("job")
_others = probes.Reader(_JOB["probes"]) if _JOB["probes"] else None


def _tell(**fields: object) -> None:
    if _getpid() == _PID:  # and not a fork that has strayed back into pytest
        records.PROBES.update(_others.news() if _others else ())
        records.tell(**fields)


def _share_probes() -> None:
    vars(builtins)["__probes__"] = probes.Shared(_JOB["probes"])


records.PROBES.update(vars(builtins)["__probes__"].told)
vars(builtins)["__probes__"] = records.PROBES
os.register_at_fork(after_in_child=_share_probes)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> None:
    early_config.pluginmanager.register(Recorder(_JOB, _tell, lambda: None))
    if (code := _JOB["code"]) is not None:
        linecache.cache[FILENAME] = (len(code), None, code.splitlines(keepends=True), FILENAME)
        early_config.pluginmanager.register(in_place_of_a_test_file(_JOB, lambda _: None))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main() -> Generator[None, Any, None]:
    """Ends at once, where Python would wait for any thread that a test has left running."""
    if not (ended := (yield)).excinfo:
        with suppress(Exception):
            sys.stdout.flush()
        _exit(int(ended.get_result() not in (0, _NO_TESTS)))
