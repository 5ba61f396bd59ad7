"""The layers around a child. They are built here, to keep their libraries out of fork servers."""

import ctypes
import errno
import os
import sys
from enum import StrEnum
from functools import cache
from typing import Any

from code_review_env.sandbox.jobs import CPU_SECONDS, SandboxError

MEMORY_BYTES = 512 << 20

# Computing, keeping time, and talking on descriptors that are already open.
_CHILD_SYSCALLS = """read write mmap munmap mremap mprotect brk futex exit exit_group
clock_gettime clock_getres gettimeofday time times getrusage clock_nanosleep nanosleep select
pselect6 alarm setitimer getitimer sched_yield restart_syscall getrandom getcwd getpid getppid
gettid getuid geteuid getgid getegid rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack
set_robust_list prlimit64"""

# A child gives these up with a second filter, which is short and so loads quickly.
_FORK_SERVER_SYSCALLS = "clone wait4 kill socketpair sendmsg recvfrom close dup2 dup3 prctl"

# The filter answers these itself, as an empty disk would, and the kernel never runs them.
_QUESTIONS_ABOUT_PATHS = """stat lstat newfstatat stat64 lstat64 fstatat64 statx access faccessat
faccessat2 readlink readlinkat"""

# libseccomp 2.4 has no names for these. Calls this new have one number on x86, Arm and RISC-V.
_NEW_SYSCALLS = {"close_range": 436, "faccessat2": 439}

_RLIMIT_STACK = 3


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
        os.close(_ruleset_that_allows_nothing())
    except OSError as error:
        if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):
            raise  # a passing shortage must not cost a layer for good
        layers.remove(Layer.LANDLOCK)
    return frozenset(layers)


def plan(layers: frozenset[Layer]) -> dict[str, Any]:
    """What a fork server needs to apply `layers`. The caller closes `landlock_fd`."""
    limited, filtered = Layer.RLIMITS in layers, Layer.SECCOMP in layers
    return {
        "rlimits": _limits(AS=MEMORY_BYTES, CORE=0, FSIZE=0) if limited else {},
        # The server keeps the exact time. This one is for when the server itself is stuck.
        "child_rlimits": _limits(CPU=int(CPU_SECONDS) + 2, NPROC=0) if limited else {},
        "drop_privileges": Layer.PRIVILEGES in layers,
        "filter": _fork_server_filter() if filtered else b"",
        "child_filter": _child_filter() if filtered else b"",
        "landlock_fd": _ruleset_that_allows_nothing() if Layer.LANDLOCK in layers else 0,
    }


def _limits(**values: int) -> dict[int, int]:
    import resource

    return {getattr(resource, f"RLIMIT_{name}"): value for name, value in values.items()}


def hide_own_memory() -> None:
    """Keep other processes of this user out of our memory and environment, which may hold keys."""
    if sys.platform == "linux":
        set_dumpable = 4
        ctypes.CDLL(None).prctl(set_dumpable, ctypes.c_ulong(0))


@cache
def _fork_server_filter() -> bytes:
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for number in _numbers(f"{_CHILD_SYSCALLS} {_FORK_SERVER_SYSCALLS} close_range"):
        rules.add_rule(pyseccomp.ALLOW, number)
    for number in _numbers(_QUESTIONS_ABOUT_PATHS):
        rules.add_rule(pyseccomp.ERRNO(errno.ENOENT), number)
    # Returns 0 and does nothing, like a seek on the null device, which the standard streams are.
    rules.add_rule(pyseccomp.ERRNO(0), "lseek")
    return export_filter(rules)


@cache
def _child_filter() -> bytes:
    import pyseccomp

    refuse = pyseccomp.ERRNO(errno.EPERM)
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for number in _numbers(f"{_FORK_SERVER_SYSCALLS} close_range") - _numbers("close"):
        rules.add_rule(refuse, number)
    rules.add_rule(pyseccomp.ERRNO(0), "close")  # seems to work, for `with open(0) as lines`
    # Programs that recurse deeply raise their own stack limit. No other limit may be touched.
    rules.add_rule(refuse, "prlimit64", pyseccomp.Arg(0, pyseccomp.NE, 0))
    rules.add_rule(refuse, "prlimit64", pyseccomp.Arg(1, pyseccomp.NE, _RLIMIT_STACK))
    return export_filter(rules)


def _numbers(syscalls: str) -> set[int]:
    import pyseccomp

    numbers = set()
    for name in syscalls.split():
        number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)
        if number == -1 and name not in _NEW_SYSCALLS:
            raise SandboxError(f"libseccomp doesn't know the call {name}. Install 2.4 or later.")
        numbers.add(_NEW_SYSCALLS[name] if number == -1 else number)
    return numbers


def export_filter(rules: Any) -> bytes:
    # Through a pipe, which holds far more than a filter, since no folder may be writable.
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as reader:
        with open(write_end, "wb") as writer:
            rules.export_bpf(writer)
        return reader.read()


def _ruleset_that_allows_nothing() -> int:
    import landlock

    ctypes.set_errno(0)  # the library takes a stale errno for a failure
    try:
        return landlock.Ruleset()._fd
    except ValueError:  # in wording a failure, it trips over a kernel named like 6.1.85+
        raise OSError(ctypes.get_errno(), "Landlock is not available") from None
