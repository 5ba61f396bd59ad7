"""Within a child: runs pytest, which is ours or the repository's own."""

from __future__ import annotations

import gc
import io
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import pytest

from code_review_env.sandbox.common.recorder import Recorder
from code_review_env.sandbox.common.records import tell
from code_review_env.sandbox.common.reproducer import Job, Pause, in_place_of_a_test_file

_GARBAGE_BATCH = 20_000  # Python's own 700 has it search a growing session over and over
_NO_TESTS = 5

stand_ins: list[object] = []  # plugins that go with our own pytest


def warm_up(folder: str, arguments: list[str], times: int = 3) -> None:
    """Before any fork: imports all of pytest, and has the interpreter specialise it."""
    example = Path(folder, "test_warm_up.py")
    example.write_text("def test_passes(tmp_path): pass\ndef test_fails(): assert False\n")
    import_path = sys.path[:]
    places = [f"--rootdir={folder}", f"--basetemp={folder}/tmp", f"--confcutdir={folder}"]
    for _ in range(times):
        pytest.main([*arguments, "--assert=plain", *places, "-c", os.devnull, str(example)])
    sys.path[:] = import_path
    del sys.modules[example.stem]


def warm_up_their_own(scratch: str) -> None:
    """A repository's pytest, in silence, and without plugins, which may want the tree."""
    own = ["-pno:cacheprovider", "-pno:faulthandler", "--capture=no"]
    alone = mock.patch.dict(os.environ, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    with alone, redirect_stdout(io.StringIO()), TemporaryDirectory(dir=scratch) as folder:
        warm_up(folder, own, 1)


def run(job: Job, pause: Pause) -> int:
    gc.set_threshold(_GARBAGE_BATCH)
    plugins = [*stand_ins, Recorder(job, tell, lambda: pause(None))]
    if job["code"] is not None:
        plugins.append(in_place_of_a_test_file(job, pause))
    if job["tests"]["quiet"]:
        for fd in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), fd)
    return int(pytest.main(job["arguments"], plugins) not in (0, _NO_TESTS))
