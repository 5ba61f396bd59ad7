"""The means of confining a process, and which of them this machine has."""

import ctypes
import errno
import os
import sys
from enum import StrEnum
from functools import cache
from typing import Any

from code_review_env.sandbox.common.faults import SandboxError


class Layer(StrEnum):
    RLIMITS = "rlimits"
    PRIVILEGES = "privileges"
    SECCOMP = "seccomp"
    LANDLOCK = "landlock"


@cache
def available_layers() -> frozenset[Layer]:
    if sys.platform != "linux":
        return frozenset()
    layers = set(Layer)
    try:
        import pyseccomp  # noqa: F401
    except RuntimeError:  # libseccomp isn't installed
        layers.remove(Layer.SECCOMP)
    try:
        os.close(ruleset_that_allows_nothing())
    except OSError as error:
        if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):
            raise  # a passing shortage must not cost a layer for good
        layers.remove(Layer.LANDLOCK)
    return frozenset(layers)


def require_layers() -> None:
    """Raise SandboxError, at once, on a machine that can't confine a repository's code."""
    if not {Layer.LANDLOCK, Layer.SECCOMP} <= available_layers():
        raise SandboxError(
            "A repository's code can't be confined here: that needs libseccomp, and Linux 5.13 "
            "or later with Landlock switched on. gVisor has no Landlock."
        )


def hide_own_memory() -> None:
    """Keep other processes of this user out of our memory and environment, which may hold keys."""
    if sys.platform == "linux":
        set_dumpable = 4
        ctypes.CDLL(None).prctl(set_dumpable, ctypes.c_ulong(0))


def bare_environment(seed: int) -> dict[str, str]:
    """Nothing of ours, but for the one variable that some builds of Python need to start."""
    kept = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    return {
        **kept,
        "PYTHONHASHSEED": str(seed),
        "MALLOC_ARENA_MAX": "1",
        "LD_BIND_NOW": "1",
        "TZ": "UTC0",
    }


def export_filter(rules: Any) -> bytes:
    # Through a pipe, which holds far more than a filter, since no folder may be writable.
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as reader:
        with open(write_end, "wb") as writer:
            rules.export_bpf(writer)
        return reader.read()


def ruleset_that_allows_nothing() -> int:
    import landlock

    ctypes.set_errno(0)  # the library takes a stale errno for a failure
    try:
        return landlock.Ruleset()._fd
    except ValueError:  # in wording a failure, it trips over a kernel named like 6.1.85+
        raise OSError(ctypes.get_errno(), "Landlock is not available") from None
