"""How a process gives up its rights, for good."""

from __future__ import annotations

import ctypes
import os
import resource
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_LANDLOCK_RESTRICT_SELF = 446
_CAPABILITY_VERSION = 0x20080522

_libc = ctypes.PyDLL(None, use_errno=True)
fork = _libc.fork  # skips the at-fork hooks, which one thread has no need of


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def confine(plan: dict[str, Any], ruleset: int) -> None:
    def call(function: Any, *arguments: object) -> None:
        widened = (ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
        if function(*widened) < 0:
            raise OSError(ctypes.get_errno(), f"{function.__name__} failed")

    for name, value in plan["rlimits"].items():
        limit = getattr(resource, name)
        if (hard := resource.getrlimit(limit)[1]) != resource.RLIM_INFINITY:
            value = min(value, hard)
        resource.setrlimit(limit, (value, value))
    call(_libc.prctl, _PR_SET_PDEATHSIG, 9, 0, 0, 0)
    call(_libc.prctl, _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    # Root stays root, as its Python may lie where no one else can read, but loses every power.
    call(_libc.capset, struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))
    call(_libc.syscall, _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    bpf = plan["filter"].replace(plan["own_pid"], os.getpid().to_bytes(4, sys.byteorder))
    call(_libc.prctl, _PR_SET_SECCOMP, 2, ctypes.pointer(_Filter(len(bpf) // 8, bpf)), 0, 0)
