"""The server's end of a nursery: a child that has done a run's opening, and forks for each run.

It has run the repository's code, so nothing that keeps the machine safe rests on it. The kernel
asks us before it lets the nursery fork, and we allow one fork a run. Between runs it is stopped.
"""

import errno
import fcntl
import os
import re
import select
import signal
import socket
import stat
import struct
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from code_review_env.sandbox.common import protocol
from code_review_env.sandbox.common.checkout import Checkout, empty_folder, remove_folder
from code_review_env.sandbox.common.clock import Clock
from code_review_env.sandbox.common.faults import Lost
from code_review_env.sandbox.common.runs import Limits
from code_review_env.sandbox.common.syscalls import number_of
from code_review_env.sandbox.common.watch import (
    Child,
    Ended,
    ended,
    excess,
    handle_of,
    kill_by_handle,
    watch,
)
from code_review_env.sandbox.warm.processes import ForkServer, send_job

_PATIENCE_SECONDS = 10
_MOST_QUESTIONS = 10_000  # in one run, which then waits for its time to run out
_INSPECTION_SECONDS = 0.25  # of being awake; in a long run, the watch inspects it too
_LEFT_BYTES = 1 << 20  # in scratch, by the opening
_OWN_DESCRIPTORS = 6  # three streams, the channel, the bytecode and the orders
# From linux/seccomp.h.
_RECEIVE, _REPLY, _CONTINUE = 0xC0502100, 0xC0182101, 1
_SET_FLAGS, _WAKE_ON_THIS_CORE = 0x40082104, 1
_QUESTION, _ANSWER = struct.Struct("=QI4xi12xQ40x"), struct.Struct("=QqiI")


class Unfit(Exception):
    """A run forked from this nursery could differ from one that starts afresh."""


class Nursery:
    """For one thread at a time. It owns `scratch`, which every run finds as the opening left it.

    It keeps the `checkout` that it has opened, if any, from being removed.
    """

    def __init__(self, server: ForkServer, checkout: Checkout | None, scratch: Path) -> None:
        self.server, self.checkout, self.scratch = server, checkout, scratch
        self.size = self._pid = 0  # its own memory in bytes
        self._descriptors = ExitStack()
        self._may_fork, self._running, self._questions = False, 0, 0
        self._unwatched_seconds = 0.0

    def open(self, job: dict[str, Any], ruleset: int, limits: Limits) -> None:
        """Raises Unfit."""
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._descriptors.enter_context(self._orders)
        with theirs, self.server.confined_child(job, ruleset, theirs.fileno()) as child:
            theirs.close()
            self._pid = self._running = child.pid
            (self._listener,) = socket.recv_fds(self._orders, 1, 1)[1]
            self._descriptors.callback(os.close, self._listener)
            with suppress(OSError):  # before Linux 6.6
                fcntl.ioctl(self._listener, _SET_FLAGS, _WAKE_ON_THIS_CORE)
            errands = {self._listener: self._answer}
            heard = watch(child._replace(is_nursery=True), limits, self._orders.fileno(), errands)
        if heard.stopped or heard.output or self._orders.recv(1) != protocol.READY:
            raise Unfit
        os.killpg(self._pid, signal.SIGSTOP)
        if self._has_what_forks_would_share_or_lose():
            raise Unfit
        self._left_in_scratch = _contents(self.scratch)
        memory = Path(f"/proc/{self._pid}/smaps_rollup").read_text()
        self.size = 1024 * sum(map(int, re.findall(r"(?m)^Private_Dirty: +(\d+)", memory)))

    def run(self, job: dict[str, Any], limits: Limits) -> Ended | None:
        """None if the job's overlay comes too late. After an error, close the nursery."""
        woken = time.monotonic()
        with ExitStack() as stack:
            child = self._fork(stack)
            handle = stack.enter_context(handle_of(child.pid))
            if child.pid == self._pid or os.getpgid(child.pid) != self._pid:
                raise Lost("a nursery named a process that is not its child")
            self._running, self._questions, heard = child.pid, 0, None
            send_job(child.channel, job)
            if self._receive(child.channel, 1):
                heard = watch(child, limits, handle, {self._listener: self._answer})
            kill_by_handle(handle)
            report = self._receive(self._orders, protocol.HEADER_BYTES)
        os.killpg(self._pid, signal.SIGSTOP)
        empty_folder(self.scratch)
        for path, data in self._left_in_scratch.items():
            path.mkdir() if data is None else path.write_bytes(data)
        if not report or os.path.exists(f"/proc/{child.pid}"):
            raise Lost("a nursery is gone, or did not reap its child")
        self._unwatched_seconds += time.monotonic() - woken
        if self._unwatched_seconds > _INSPECTION_SECONDS:
            self._unwatched_seconds = 0
            if self._has_what_forks_would_share_or_lose() or excess([self._pid], self.scratch):
                raise Lost("a nursery has taken more than it opened with")
        return heard and ended(protocol.read_header(report)[1] & 0xFFFF, heard)

    def close(self) -> None:
        if self._pid:
            try:
                self.server.end(self._pid)
            except (Lost, OSError):
                with suppress(OSError):
                    os.killpg(self._pid, signal.SIGKILL)
        self.abandon()
        remove_folder(self.scratch)

    def abandon(self) -> None:
        """Close our ends only, as a forked copy of the server must."""
        self._descriptors.close()

    def _fork(self, stack: ExitStack) -> Child:
        channel, their_channel = map(stack.enter_context, socket.socketpair())
        output, their_output = map(stack.enter_context, socket.socketpair())
        fds = [their_channel.fileno(), their_output.fileno()]
        self._orders.setblocking(False)  # it may never read them
        socket.send_fds(self._orders, [protocol.FORK], fds)
        their_channel.close()
        their_output.close()
        self._may_fork, self._running = True, 0
        os.killpg(self._pid, signal.SIGCONT)
        if Clock(self._pid, wall_seconds=_PATIENCE_SECONDS).wait_for(self._listener, select.POLLIN):
            self._answer()
        self._may_fork = False
        if not (greeting := self._receive(channel, protocol.HEADER_BYTES)):
            raise Lost("a nursery did not fork")
        channel.settimeout(_PATIENCE_SECONDS)
        pid = protocol.read_header(greeting)[1] & 0x3FFFFF
        return Child(pid, output, channel, self.scratch, nursery=(self._pid,))

    def _receive(self, source: socket.socket, size: int) -> bytes:
        clock = Clock(self._running or self._pid, wall_seconds=_PATIENCE_SECONDS)
        poll = select.poll()
        for fd in (source, self._listener):
            poll.register(fd, select.POLLIN)
        while not clock.is_up():
            ready = [fd for fd, _ in poll.poll(clock.seconds_to_wait() * 1000 + 1)]
            if source.fileno() in ready:
                return source.recv(size)
            if ready and not self._answer():
                poll.unregister(self._listener)
        raise Lost("a nursery does not answer")

    def _answer(self) -> bool:
        """The kernel's question. Returns whether to listen for more."""
        question, poll = bytearray(_QUESTION.size), select.poll()
        poll.register(self._listener, select.POLLIN)
        if not any(events & select.POLLIN for _, events in poll.poll(0)):
            return False  # no process is left to ask
        with suppress(FileNotFoundError):  # a signal has interrupted the call
            fcntl.ioctl(self._listener, _RECEIVE, question)
            id_, asker, call, target = _QUESTION.unpack(question)
            if call == number_of("clone"):
                is_allowed = self._may_fork and asker == self._pid
            else:
                is_allowed = target == self._running != 0
            outcome = (0, _CONTINUE) if is_allowed else (-errno.EPERM, 0)
            fcntl.ioctl(self._listener, _REPLY, _ANSWER.pack(id_, 0, *outcome))
        self._questions += 1
        return self._questions < _MOST_QUESTIONS

    def _has_what_forks_would_share_or_lose(self) -> bool:
        """Threads, open files or shared memory."""
        process = Path(f"/proc/{self._pid}")
        others = (fd for fd in (process / "fd").iterdir() if int(fd.name) >= _OWN_DESCRIPTORS)
        return (
            len(os.listdir(process / "task")) > 1
            or any(os.readlink(fd) != os.devnull for fd in others)
            or bool(re.search(rb"(?m)^\S+ rw.s ", (process / "maps").read_bytes()))
        )


def _contents(scratch: Path) -> dict[Path, bytes | None]:
    """Such as a cache that an import wrote. None stands for a folder. Raises Unfit."""
    found: dict[Path, bytes | None] = {}
    room = _LEFT_BYTES
    for folder, inner, files in os.walk(scratch):
        for path in (Path(folder, name) for name in (*inner, *files)):
            about = path.lstat()
            is_plain = stat.S_ISDIR(about.st_mode) or stat.S_ISREG(about.st_mode)
            if (room := room - max(about.st_size, 4096)) < 0 or not is_plain:
                raise Unfit
            found[path] = None if path.is_dir() else path.read_bytes()
    return found
