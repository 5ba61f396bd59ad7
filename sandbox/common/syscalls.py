"""The seccomp filter of a child that runs a repository's code.

Landlock decides which files it may open. This filter refuses what Landlock doesn't govern: changing
a file's mode, owner or dates, sockets, processes, and signals to others.

A nursery must fork, and its children keep its filter. So for them the kernel asks the server before
each fork and each signal.
"""

import errno
import os
import sys
from functools import cache

from code_review_env.sandbox.common.layers import export_filter

# Stands for the child's own id, which it writes into the filter itself.
_OWN_PID = 0x3E5A17C9
OWN_PID = _OWN_PID.to_bytes(4, sys.byteorder)

FREE = """read write readv writev pread64 pwrite64 preadv pwritev lseek close dup dup2 dup3 pipe
pipe2 fstat stat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink
readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename
renameat renameat2 link linkat symlink symlinkat ftruncate fsync fdatasync flock sendfile umask mmap
munmap mremap mprotect madvise msync brk futex exit exit_group set_robust_list rseq clock_gettime
clock_getres gettimeofday time times getrusage clock_nanosleep nanosleep alarm pause setitimer
getitimer sched_yield sched_getaffinity getpriority restart_syscall getrandom uname getpid getppid
gettid getuid geteuid getgid getegid getgroups rt_sigaction rt_sigprocmask rt_sigreturn
rt_sigsuspend rt_sigtimedwait rt_sigpending sigaltstack select pselect6 poll ppoll epoll_create1
epoll_ctl epoll_wait epoll_pwait eventfd2 sendto recvfrom shutdown getsockname getpeername
getsockopt"""
STARTING = ["execve", "arch_prctl", "set_tid_address"]

# CLONE_THREAD and CLONE_FILES. With descriptors of its own, a thread could hide files.
_THREAD = 0x10000 | 0x400
_AF_UNIX, _SOCK_STREAM, _SOCKET_TYPE = 1, 1, 0xF
# Duplicating, flags and locks. Not F_SETOWN, which aims a signal at any process.
_FCNTL = (0, 1, 2, 3, 4, 5, 6, 7, 36, 37, 38, 1030)
_IOCTL = (0x5401, 0x541B, 0x5421, 0x5450, 0x5451)  # TCGETS, FIONREAD, FIONBIO, FIO(N)CLEX
# Never SIGKILL, so that a child which dies of it was killed from outside, nor one that stops it.
_SIGNALS = (0, 1, 2, 6, 10, 12, 14, 15)
_FORK = 0x1200011  # the flags with which glibc calls `clone` for it
_PR_SET_PDEATHSIG, _SIGKILL = 1, 9


@cache
def number_of(name: str) -> int:
    import pyseccomp

    return int(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name))


@cache
def asking_filter() -> bytes:
    """Goes with a nursery's `child_filter`. Empty where libseccomp or the kernel can't ask."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    try:
        rules.add_rule(pyseccomp.NOTIFY, "clone", pyseccomp.Arg(0, pyseccomp.EQ, _FORK))
        for name in ("kill", "tgkill"):
            rules.add_rule(pyseccomp.NOTIFY, name)
    except OSError:
        return b""
    return export_filter(rules)


@cache
def child_filter(
    landlock_governs_truncate: bool, is_nursery: bool = False, starts: bool = False
) -> bytes:
    """With `starts`, it may become another program, if Landlock lets it execute one."""
    import pyseccomp
    from pyseccomp import EQ, MASKED_EQ, Arg

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: Arg) -> None:
        if number_of(name) >= 0:
            rules.add_rule(pyseccomp.ALLOW, name, *conditions)

    for name in FREE.split() + ["truncate"] * landlock_governs_truncate + STARTING * starts:
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # O_TRUNC empties even a file that is opened for reading, which old Landlock lets pass.
        allow(name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    allow("clone", Arg(0, MASKED_EQ, _THREAD, _THREAD))
    allow("close_range", Arg(2, EQ, 0))
    for name in ("listxattr", "llistxattr", "flistxattr"):  # the answer that `shutil.copy2` accepts
        rules.add_rule(pyseccomp.ERRNO(errno.ENOTSUP), name)
    # Its flags lie in memory, out of a filter's sight. On this answer, libc falls back to `clone`.
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 435)  # clone3, by number for old libseccomp
    # A datagram socket could send to any address.
    allow("socketpair", Arg(0, EQ, _AF_UNIX), Arg(1, MASKED_EQ, _SOCKET_TYPE, _SOCK_STREAM))
    allow("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    for command in _FCNTL:
        allow("fcntl", Arg(1, EQ, command))
    for request in _IOCTL:
        allow("ioctl", Arg(1, EQ, request))
    at_itself = [] if is_nursery else [Arg(0, EQ, _OWN_PID)]
    for signal in _SIGNALS:
        allow("kill", *at_itself, Arg(1, EQ, signal))
        allow("tgkill", *at_itself, Arg(2, EQ, signal))
    if is_nursery:
        allow("clone", Arg(0, EQ, _FORK))
        allow("prctl", Arg(0, EQ, _PR_SET_PDEATHSIG), Arg(1, EQ, _SIGKILL))
        allow("recvmsg")
        allow("wait4")
    return export_filter(rules)
