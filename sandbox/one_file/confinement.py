"""The layers around a child. They are built here, to keep their libraries out of fork servers."""

import errno
from functools import cache
from typing import Any

from code_review_env.sandbox.common.faults import SandboxError
from code_review_env.sandbox.common.layers import Layer, export_filter, ruleset_that_allows_nothing
from code_review_env.sandbox.one_file.jobs import CPU_SECONDS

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
        "landlock_fd": ruleset_that_allows_nothing() if Layer.LANDLOCK in layers else 0,
    }


def _limits(**values: int) -> dict[int, int]:
    import resource

    return {getattr(resource, f"RLIMIT_{name}"): value for name, value in values.items()}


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
