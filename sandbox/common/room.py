"""Tells a run that failed from one that found the disk full."""

import os
from pathlib import Path

from code_review_env.sandbox.common.faults import SandboxError
from code_review_env.sandbox.common.runs import MOST_SCRATCH_FILES, SCRATCH_BYTES, Result

_AS_GOOD_AS_FULL = 1 / 64


def room_in(scratch: Path) -> float:
    """What its disk has left, as a share of what a run is promised. 0 if the folder is gone."""
    try:
        disk = os.statvfs(scratch)
    except FileNotFoundError:
        return 0
    # A file system that has no limit reports a total of 0.
    space = disk.f_bavail * disk.f_frsize / SCRATCH_BYTES if disk.f_blocks else 1
    return min(space, disk.f_favail / MOST_SCRATCH_FILES if disk.f_files else 1)


def require_room(result: Result, least_room: float) -> None:
    """A large write may fail and free its space unseen, so on a tight disk its word is taken."""
    if result.passed or least_room >= 1:
        return
    errors = {test.error for test in result.failures}
    if least_room < _AS_GOOD_AS_FULL or "OSError" in errors or "[Errno 28]" in result.output:
        raise SandboxError(
            "The temporary folder is full or was removed, so a run's failure proves nothing. "
            f"Keep {SCRATCH_BYTES >> 20} MiB free there for each run, or set TMPDIR."
        )
