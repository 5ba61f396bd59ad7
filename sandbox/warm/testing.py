"""Within a child: runs pytest, which is ours or the repository's own."""

from __future__ import annotations

import gc
import os
import sys
from pathlib import Path

import pytest

from code_review_env.sandbox.common.recorder import Recorder
from code_review_env.sandbox.common.records import tell
from code_review_env.sandbox.common.reproducer import Job, Pause, in_place_of_a_test_file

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
        plugins.append(in_place_of_a_test_file(job, pause))
    if job["tests"]["quiet"]:
        for fd in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), fd)
    return int(pytest.main(job["arguments"], plugins) not in (0, _NO_TESTS))
