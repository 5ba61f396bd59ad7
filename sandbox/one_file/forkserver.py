"""A small warm process that forks confined children ahead of need.

It never sees a job, so no child inherits another's data. It reaps a child only when told to, so
the server can use a child's id without fear that it now names another process.

Every loaded module slows `fork`, so this one and those it imports do without even `typing`.
"""

from __future__ import annotations

import _socket
import ctypes
import gc
import marshal
import os
import sys
from itertools import islice
from os import _exit, dup2

from code_review_env.sandbox.common import protocol
from code_review_env.sandbox.one_file import child, stand_ins
from code_review_env.sandbox.one_file.child import CHANNEL, serve
from code_review_env.sandbox.one_file.preload import preload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    # A function that gives 0 or None if it works, and its arguments.
    Call = tuple[Any, tuple[Any, ...]]

_SIGKILL = 9
_NOBODY = 65534
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
_SECCOMP_MODE_FILTER = 2
_LANDLOCK_RESTRICT_SELF = 446
_OUR_FRAMES = 10
_MOST_FDS = 2 * protocol.MOST_FORKS + 8

# PyDLL keeps the GIL, so its `fork` is safe here, with one thread. Unlike os.fork it skips the
# at-fork hooks, which touch many pages and reseed `random`. `_Fork` skips the C library's too.
_libc = ctypes.PyDLL(None)
_fork = getattr(_libc, "_Fork", _libc.fork)
_set_limit = getattr(_libc, "setrlimit64", _libc.setrlimit)  # spares mapping `resource`


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def main() -> None:
    orders, exit_statuses = (_socket.socket(fileno=_renumbered(int(fd))) for fd in sys.argv[1:])
    _, size = protocol.read_header(orders.recv(protocol.HEADER_BYTES, _socket.MSG_WAITALL))
    plan = marshal.loads(orders.recv(size, _socket.MSG_WAITALL))
    preload(plan["modules"], plan["is_largest"], plan["seed"])
    if plan["filter"]:
        stand_ins.install()
    sys.setrecursionlimit(sys.getrecursionlimit() + _OUR_FRAMES)
    _confine_self(plan)
    _rehearse()
    gc.collect()
    child_calls = _child_calls(plan)
    gc.freeze()

    dying: list[int] = []
    while order := orders.recv(protocol.HEADER_BYTES, _socket.MSG_WAITALL):
        kind, number = protocol.read_header(order)
        if kind == protocol.FORK:
            dying = [old for old in dying if not os.waitpid(old, os.WNOHANG)[0]]
            _hand_over_children(orders, number, child_calls)
            continue
        os.kill(number, _SIGKILL)
        if kind == protocol.KILL_AND_REPORT:
            os.write(exit_statuses.fileno(), protocol.header(kind, os.waitpid(number, 0)[1]))
        else:
            dying.append(number)
    os.kill(0, _SIGKILL)  # the server is gone: end our process group, which is us and our children


def _rehearse() -> None:
    ours, theirs = _socket.socketpair()
    child.rehearse(ours.fileno(), theirs.fileno())
    ours.close()
    theirs.close()


def _renumbered(fd: int) -> int:
    """Low numbers, since some builds of Python close a range of descriptors one by one."""
    low = os.dup(fd)
    os.close(fd)
    return low


def _hand_over_children(orders: _socket.socket, count: int, child_calls: list[Call]) -> None:
    """Forks back to back, since every page that is written between two forks is copied."""
    pairs = [_socket.socketpair() for _ in range(count)]
    channels = [theirs.fileno() for _, theirs in pairs]
    # No bytecode runs between two forks. A child's list stops short, at its own place.
    pids = list(islice(iter(_fork, 0), count))
    if len(pids) < count:
        _become_child(channels[len(pids)], child_calls)
    if min(pids) < 0:
        raise OSError("fork failed")
    fds = b"".join(ours.fileno().to_bytes(4, sys.byteorder) for ours, _ in pairs)
    message = b"".join(protocol.header(protocol.CHILD, pid) for pid in pids)
    orders.sendmsg([message], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, fds)])
    for ours, theirs in pairs:
        ours.close()
        theirs.close()


def _become_child(channel: int, calls: list[Call]) -> NoReturn:
    try:
        dup2(channel, CHANNEL)
        for function, arguments in calls:
            if function(*arguments):
                _exit(1)
        serve()
    finally:
        _exit(1)


def _child_calls(plan: dict[str, Any]) -> list[Call]:
    """A child's steps into confinement, prepared once to keep each fork cheap."""
    calls: list[Call] = [(os.closerange, (CHANNEL + 1, _MOST_FDS))]
    if sys.platform == "linux":
        calls.append(_prctl(_PR_SET_PDEATHSIG, _SIGKILL))
    calls += [_limit(*limit) for limit in plan["child_rlimits"].items()]
    if plan["child_filter"]:
        calls.append(_load_filter(plan["child_filter"]))
    return calls


def _confine_self(plan: dict[str, Any]) -> None:
    """The layers that children inherit at no cost."""
    for limit in plan["rlimits"].items():
        _checked(*_limit(*limit))
    if plan["drop_privileges"]:
        # These fail for all but root, and for root in a container that has no other user.
        _libc.setgroups(0, None)
        _libc.setgid(_NOBODY)
        _libc.setuid(_NOBODY)
        _checked(*_prctl(_PR_SET_DUMPABLE, 0))
    if plan["drop_privileges"] or plan["landlock_fd"] or plan["filter"]:
        _checked(*_prctl(_PR_SET_NO_NEW_PRIVS, 1))
    if plan["landlock_fd"]:
        _checked(_libc.syscall, (_LANDLOCK_RESTRICT_SELF, plan["landlock_fd"], 0))
        os.close(plan["landlock_fd"])
    if plan["filter"]:
        _checked(*_load_filter(plan["filter"]))


def _limit(resource: int, value: int) -> Call:
    return _set_limit, (resource, (ctypes.c_uint64 * 2)(value, value))


def _prctl(option: int, *numbers: int) -> Call:
    return _libc.prctl, (option, *(ctypes.c_ulong(number) for number in (*numbers, 0, 0, 0)))


def _load_filter(bpf: bytes) -> Call:
    program = ctypes.byref(_Filter(len(bpf) // 8, bpf))
    return _libc.prctl, (_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), program)


def _checked(function: Any, arguments: tuple[Any, ...]) -> None:
    if function(*arguments):
        raise OSError(f"{function.__name__} failed")
