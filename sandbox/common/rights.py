"""How a process gives up its rights, for good."""

from __future__ import annotations

import ctypes
import os
import resource
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 445, 446
_SET_MODE_FILTER, _NEW_LISTENER = 1, 8
_CAPABILITY_VERSION = 0x20080522

_libc = ctypes.PyDLL(None, use_errno=True)
fork = _libc.fork  # skips the at-fork hooks, which one thread has no need of


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def confine(
    plan: dict[str, Any], ruleset: int, hand_over: Callable[[int], object] | None = None
) -> None:
    """`hand_over` sends the server the descriptor on which a nursery's kernel asks it for leave."""
    for name, value in plan["rlimits"].items():
        limit = getattr(resource, name)
        if (hard := resource.getrlimit(limit)[1]) != resource.RLIM_INFINITY:
            value = min(value, hard)
        resource.setrlimit(limit, (value, value))
    die_with_parent()
    _call(_libc.prctl, _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    # Root stays root, as its Python may lie where no one else can read, but loses every power.
    _call(_libc.capset, struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))
    _call(_libc.syscall, _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    if "asking_filter" in plan:
        assert hand_over is not None
        os.setpgid(0, 0)  # which no child can leave, so that one signal reaches them all
        asking = _program(plan["asking_filter"])
        listener = _call(_libc.syscall, plan["seccomp"], _SET_MODE_FILTER, _NEW_LISTENER, asking)
        hand_over(listener)
        os.close(listener)
    bpf = plan["filter"].replace(plan["own_pid"], os.getpid().to_bytes(4, sys.byteorder))
    _call(_libc.prctl, _PR_SET_SECCOMP, 2, _program(bpf), 0, 0)


def allow(ruleset: int, folder: str, rights: int) -> None:
    fd = os.open(folder, os.O_PATH)
    _call(_libc.syscall, _LANDLOCK_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, fd), 0)
    os.close(fd)


def die_with_parent() -> None:
    _call(_libc.prctl, _PR_SET_PDEATHSIG, 9, 0, 0, 0)


def _program(bpf: bytes) -> object:
    return ctypes.pointer(_Filter(len(bpf) // 8, bpf))


def _call(function: Any, *arguments: object) -> int:
    widened = (ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
    if (result := function(*widened)) < 0:
        raise OSError(ctypes.get_errno(), f"{function.__name__} failed")
    return int(result)
