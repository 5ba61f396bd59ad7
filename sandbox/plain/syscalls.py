"""The seccomp filter within namespaces: what ordinary programs need, and no more of the kernel.

Left out are namespaces, mounts, ptrace, keyrings, io_uring, BPF, System V IPC and files in memory.
"""

import errno
import socket
from functools import cache

from code_review_env.sandbox.common.layers import export_filter
from code_review_env.sandbox.common.syscalls import FREE, STARTING, number_of

_ALSO_FREE = """open openat creat truncate fallocate fadvise64 readahead copy_file_range splice tee
preadv2 pwritev2 close_range fcntl sync_file_range mknod mknodat chmod fchmod fchmodat chown fchown
lchown fchownat utime utimes utimensat futimesat getxattr lgetxattr fgetxattr listxattr llistxattr
flistxattr inotify_init inotify_init1 inotify_add_watch inotify_rm_watch fork vfork execveat wait4
waitid kill tkill tgkill pidfd_open pidfd_send_signal rt_sigqueueinfo rt_tgsigqueueinfo setsid
getsid setpgid getpgid getpgrp getresuid getresgid setuid setgid setreuid setregid setresuid
setresgid setgroups capget getrlimit setrlimit sysinfo getcpu sched_getparam sched_getscheduler
sched_get_priority_max sched_get_priority_min membarrier mincore get_robust_list timer_create
timer_settime timer_gettime timer_getoverrun timer_delete timerfd_create timerfd_settime
timerfd_gettime signalfd signalfd4 eventfd epoll_create epoll_pwait2 bind listen accept accept4
connect setsockopt sendmsg recvmsg sendmmsg recvmmsg"""
_AT_ITSELF = ("prlimit64", "sched_setaffinity")  # and never at the first process, which is ours
_NEW_NAMESPACES = 0x7E020000
_PRCTL = (1, 2, 3, 15, 16, 23, 38, 39)  # the parent's death, names, and questions
# Terminals, but for typing into one and changing its discipline; descriptors; network interfaces.
_IOCTL = (
    *range(0x5401, 0x5412),
    *(0x5413, 0x5414, 0x541B, 0x5420, 0x5421, 0x5422, 0x5429, 0x5441, 0x5450, 0x5451, 0x5452),
    *(0x80045430, 0x40045431, 0x802C542A, 0x402C542B, 0x402C542C, 0x402C542D),
    *(0x8910, 0x8912, 0x8913, 0x8915, 0x8933),
)
_NETLINK, _ROUTE = 16, 0  # which `getaddrinfo` asks for the machine's addresses


@cache
def namespace_filter() -> bytes:
    import pyseccomp
    from pyseccomp import EQ, MASKED_EQ, Arg

    # On this answer, programs fall back to an older call.
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.ENOSYS))

    def allow(name: str, *conditions: Arg) -> None:
        if number_of(name) >= 0:
            rules.add_rule(pyseccomp.ALLOW, name, *conditions)

    for name in (*FREE.split(), *STARTING, *_ALSO_FREE.split()):
        allow(name)
    for name in ("setxattr", "lsetxattr", "fsetxattr"):  # they would hold memory beyond the quota
        rules.add_rule(pyseccomp.ERRNO(errno.ENOTSUP), name)
    for name in _AT_ITSELF:
        allow(name, Arg(0, EQ, 0))
    allow("setpriority", Arg(0, EQ, 0), Arg(1, EQ, 0))
    allow("clone", Arg(0, MASKED_EQ, _NEW_NAMESPACES, 0))
    for name in ("socket", "socketpair"):
        allow(name, Arg(0, EQ, socket.AF_UNIX))
    for family in (socket.AF_INET, socket.AF_INET6):
        for protocol in (0, socket.IPPROTO_TCP, socket.IPPROTO_UDP):
            allow("socket", Arg(0, EQ, family), Arg(2, EQ, protocol))
    allow("socket", Arg(0, EQ, _NETLINK), Arg(2, EQ, _ROUTE))
    for option in _PRCTL:
        allow("prctl", Arg(0, EQ, option))
    for request in _IOCTL:
        allow("ioctl", Arg(1, MASKED_EQ, 0xFFFFFFFF, request))
    return export_filter(rules)
