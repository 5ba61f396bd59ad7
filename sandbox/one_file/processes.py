"""The server's end of a fork server and of each child."""

import marshal
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from code_review_env.sandbox.common import protocol
from code_review_env.sandbox.common.clock import Clock, is_stopped
from code_review_env.sandbox.common.faults import Lost, TooSlow
from code_review_env.sandbox.common.layers import Layer, bare_environment
from code_review_env.sandbox.one_file import confinement
from code_review_env.sandbox.one_file.codec import MAX_BYTES
from code_review_env.sandbox.one_file.jobs import Job, wall_seconds
from code_review_env.sandbox.one_file.modules import WHOLE_LIBRARY, preloads

_FORK_SERVER_TIMEOUT_SECONDS = 60
_BUSY_SECONDS = 0.04  # a batch of children that is used up sooner was too small
_MAX_REPLY_BYTES = 4 * MAX_BYTES
_read_header = struct.Struct("<cI").unpack_from  # as protocol.read_header does, with no copy
# A child can send no signal, so these come from outside: an operator, or the OOM killer.
_OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT")

# A fork server's modules, each after those that it imports. It is sent their bytecode, since
# compiling them would leave it larger. Empty packages keep their neighbours out.
_MODULES = """common.protocol one_file.codec one_file.child one_file.preload one_file.stand_ins
one_file.forkserver"""
_BOOT = """
import _socket, marshal, sys
for part in ("", ".sandbox", ".sandbox.common", ".sandbox.one_file"):
    sys.modules["code_review_env" + part] = type(sys)("code_review_env" + part)
orders = _socket.socket(fileno=int(sys.argv[1]))
for name, code in marshal.loads(orders.recv(int(sys.argv.pop()), _socket.MSG_WAITALL)):
    sys.modules[name] = type(sys)(name)
    exec(code, vars(sys.modules[name]))
orders.detach()
from code_review_env.sandbox.one_file.forkserver import main
main()
"""


class Died(Exception):
    """The child closed its end, or broke the protocol."""


class OutOfTime(Exception):
    pass


@cache
def _bytecode() -> bytes:
    names = [f"code_review_env.sandbox.{module}" for module in _MODULES.split()]
    loaders: list[Any] = [getattr(find_spec(name), "loader", None) for name in names]
    return marshal.dumps([(name, loader.get_code(name)) for name, loader in zip(names, loaders)])


class ForkServer:
    def __init__(self, tier: int, layers: frozenset[Layer], seed: int) -> None:
        bytecode = _bytecode()
        self._orders, their_orders = socket.socketpair()
        self._exit_statuses, their_exit_statuses = socket.socketpair()
        plan = confinement.plan(layers)
        channels = [their_orders.detach(), their_exit_statuses.detach()]
        fds = [fd for fd in (*channels, plan["landlock_fd"]) if fd]
        try:
            self.process = subprocess.Popen(
                # Not -I, which would ignore PYTHONHASHSEED.
                [
                    sys.executable,
                    "-sSPB",
                    "-Xutf8",
                    "-c",
                    _BOOT,
                    *map(str, (*channels, len(bytecode))),
                ],
                env=bare_environment(seed),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=fds,
                start_new_session=True,  # Ctrl-C is for the server, which lets steps finish
            )
        finally:
            for fd in fds:
                os.close(fd)
        # If memory runs out, the kernel should end a child and not the server.
        with suppress(OSError):
            Path(f"/proc/{self.process.pid}/oom_score_adj").write_text("1000")
        self._taking, self._awaiting_status = threading.Lock(), threading.Lock()
        self._exit_statuses.settimeout(_FORK_SERVER_TIMEOUT_SECONDS)
        self._orders.settimeout(_FORK_SERVER_TIMEOUT_SECONDS)
        self._waiting: deque[tuple[int, int]] = deque()  # each child's id and descriptor
        plan.update(modules=preloads(tier), is_largest=tier == WHOLE_LIBRARY, seed=seed)
        settings = protocol.frame(protocol.WORK, marshal.dumps(plan))
        self._order(bytecode + settings)
        self._order_children(protocol.FORK_BATCH_SIZE)

    def take(self, job: Job, patience: float) -> "Child":
        with self._taking:
            if not self._waiting:
                self._receive_children()
            pid, fd = self._waiting.popleft()
        return Child(pid, fd, job, patience)

    def kill(self, pid: int) -> None:
        self._order(protocol.header(protocol.KILL, pid))

    def drop_waiting_children(self) -> None:
        with self._taking:
            while self._waiting:
                pid, fd = self._waiting.pop()
                self.kill(pid)
                os.close(fd)

    def _receive_children(self) -> None:
        """And order the next batch, which is forked while this one is used."""
        size = protocol.HEADER_BYTES
        try:
            self._await_answer(self._orders)
            message, fds, _, _ = socket.recv_fds(self._orders, size * self._ordered, self._ordered)
        except OSError as error:
            raise Lost(f"the fork server is gone: {error}") from None
        pids = [protocol.read_header(message[at:])[1] for at in range(0, len(message), size)]
        self._waiting.extend(zip(pids, fds))
        if len(fds) < self._ordered:
            raise Lost("the fork server is gone, or we are out of descriptors")
        # A larger batch costs less for each child, and more memory while it waits.
        is_busy = time.monotonic() - self._ordered_at < _BUSY_SECONDS
        self._order_children(protocol.MOST_FORKS if is_busy else protocol.FORK_BATCH_SIZE)

    def _order_children(self, count: int) -> None:
        self._ordered, self._ordered_at = count, time.monotonic()
        self._order(protocol.header(protocol.FORK, count))

    def _await_answer(self, channel: socket.socket) -> None:
        """A socket's own time-out would run on through a pause."""
        clock = Clock(self.process.pid, wall_seconds=_FORK_SERVER_TIMEOUT_SECONDS)
        if channel.fileno() < 0 or not clock.wait_for(channel.fileno(), select.POLLIN):
            self.process.kill()  # a late answer would be taken for the next one
            raise TimeoutError("it did not answer")

    def _order(self, message: bytes) -> None:
        try:
            self._orders.sendall(message)
        except OSError:
            return  # a dead fork server took its children with it

    def was_killed_from_outside(self, pid: int) -> bool:
        """End this child, which has closed its socket, and say what it died of."""
        with self._awaiting_status:
            try:
                self._orders.sendall(protocol.header(protocol.KILL_AND_REPORT, pid))
                self._await_answer(self._exit_statuses)
                answer = self._exit_statuses.recv(protocol.HEADER_BYTES)
            except OSError:
                return True
        status = protocol.read_header(answer)[1]
        outside = {getattr(signal, name) for name in _OUTSIDE_SIGNALS}
        return not answer or (os.WIFSIGNALED(status) and os.WTERMSIG(status) in outside)

    def abandon(self) -> None:
        """Close our end only, as a forked copy of the server must."""
        self._orders.close()
        self._exit_statuses.close()
        while self._waiting:
            os.close(self._waiting.pop()[1])

    def close(self) -> None:
        with suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        with self._taking:
            self.abandon()
        # As process 1 of a container, we inherit its children, and must reap them.
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-self.process.pid, 0)


class Child:
    """A conversation with one child, held to its job's limits on time and size."""

    def __init__(self, pid: int, fd: int, job: Job, patience: float) -> None:
        self.pid, self._fd, self._job = pid, fd, job
        self.hung_up = False
        os.set_blocking(fd, False)
        self._buffer = bytearray()
        self._received = 0
        self._wall_seconds = wall_seconds(job.cpu_seconds)
        self._clock = Clock(pid, job.cpu_seconds, min(self._wall_seconds, patience))

    def send(self, work: object) -> None:
        data = memoryview(protocol.frame(protocol.WORK, marshal.dumps(work)))  # type: ignore[arg-type]
        while data:
            try:
                data = data[os.write(self._fd, data) :]
            except BlockingIOError:
                self._wait_for(select.POLLOUT)
            except OSError:
                return  # what it said before it died is still to be read

    def receive(self) -> tuple[bytes, bytes]:
        return self.receive_up_to(MAX_BYTES)[:2]

    def receive_up_to(self, most: int) -> tuple[bytes, bytes, int]:
        """The kind, the start of the payload, and how many more bytes were thrown away."""
        buffer = self._buffer
        while len(buffer) < protocol.HEADER_BYTES:
            self._read()
        kind, size = _read_header(buffer)
        if size > MAX_BYTES:
            raise Died
        end = protocol.HEADER_BYTES + min(size, most)
        while len(buffer) < end:
            self._read()
        payload = bytes(buffer[protocol.HEADER_BYTES : end])
        del buffer[:end]
        left = unread = size - len(payload)
        while len(buffer) < left:
            left -= len(buffer)
            buffer.clear()
            self._read()
        del buffer[:left]
        return kind, payload, unread

    def check_time(self) -> None:
        if self._clock.is_up():
            raise self._why_time_is_up()

    def close(self) -> None:
        os.close(self._fd)

    def _read(self) -> None:
        # A child is usually ready long before it is taken, so the first read needs no wait.
        if self._received:
            self._wait_for(select.POLLIN)
        try:
            data = os.read(self._fd, 1 << 16)
        except BlockingIOError:
            return self._wait_for(select.POLLIN)
        except ConnectionError:
            data = b""
        self.hung_up = not data
        self._received += len(data)
        if self.hung_up or self._received > _MAX_REPLY_BYTES:
            raise Died
        self._buffer += data

    def _wait_for(self, event: int) -> None:
        if not self._clock.wait_for(self._fd, event):
            raise self._why_time_is_up()

    def _why_time_is_up(self) -> Exception:
        if self._clock.cpu_used >= self._job.cpu_seconds:
            return OutOfTime()
        if self._clock.wall_used < self._wall_seconds:
            return TooSlow()
        return Lost("a child was stopped") if is_stopped(self.pid) else OutOfTime()
