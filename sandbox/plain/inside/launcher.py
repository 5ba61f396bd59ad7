"""Confines itself and becomes the run's Python. In namespaces it stays, as their first process."""

from __future__ import annotations

import marshal
import os
import sys

from code_review_env.sandbox.common import rights

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_CHANNEL, _RULESET, _CONTROL = 3, 4, 5


def main(plan_file: str, *fds: str) -> NoReturn:
    """The descriptors are the channel, the ruleset and the socket on which the server listens."""
    with open(plan_file, "rb") as file:
        plan = marshal.load(file)
    _renumber([*map(int, fds)])
    with open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
    if not (inside := plan["namespaces"]):
        _become_python(plan)
    if os.getuid() != (user := inside["user"]):
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
        rights.die_with_parent()  # which a change of user undoes
    for folder in inside["needed"]:
        os.listdir(folder)
    os.umask(0o022)
    _copy(inside["head"], plan["tree"], plan["date"])
    for folder, allowed in inside["rights"].items():
        rights.allow(_RULESET, folder, allowed)
    if (child := os.fork()) == 0:
        os.setsid()
        _become_python(plan)
    os.close(_CHANNEL)
    os.write(_CONTROL, b"%d" % _status_of(child, inside["niceness"]))
    os._exit(0)  # and the kernel kills what is left


def _renumber(fds: list[int]) -> None:
    above = max(*fds, _CONTROL) + 1
    for at, moved in enumerate([os.dup2(fd, above + at) for at, fd in enumerate(fds)]):
        os.dup2(moved, _CHANNEL + at)
    os.closerange(_CHANNEL + len(fds), above + len(fds))


def _become_python(plan: dict[str, Any]) -> NoReturn:
    os.close(_CONTROL)
    os.chdir(plan["tree"])
    rights.confine(plan["confinement"], _RULESET)
    os.execve(plan["command"][0], plan["command"], plan["variables"])


def _copy(source: str, target: str, date: int) -> None:
    os.mkdir(target)
    for entry in sorted(os.scandir(source), key=lambda entry: entry.name):
        if entry.is_dir():
            _copy(entry.path, f"{target}/{entry.name}", date)
            continue
        old = os.open(entry.path, os.O_RDONLY)
        # A snapshot keeps no modes, and tests start the tree's scripts.
        mode = 0o755 if os.pread(old, 2, 0) == b"#!" else 0o644
        new = os.open(f"{target}/{entry.name}", os.O_WRONLY | os.O_CREAT, mode)
        while os.sendfile(new, old, None, 1 << 30):
            pass
        os.utime(new, (date, date))
        os.close(old)
        os.close(new)
    os.utime(target, (date, date))


def _status_of(child: int, niceness: int) -> int:
    """Meanwhile it reaps orphans, and lowers the run's priority whenever the server asks."""
    import select
    import signal

    # No signal from within a namespace reaches its first process, unless that has a handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    woken, wake = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == child:
            return status
        for fd in () if pid else select.select([woken, _CONTROL], [], [])[0]:
            if not os.read(fd, 4096):
                sys.exit("the server is gone")
            if fd == _CONTROL:
                _give_way(niceness)


def _give_way(niceness: int) -> None:
    for process in filter(str.isdigit, os.listdir("/proc")):
        try:
            for thread in os.listdir(f"/proc/{process}/task") if process != "1" else ():
                os.setpriority(os.PRIO_PROCESS, int(thread), niceness)
        except OSError:
            continue
