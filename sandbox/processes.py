"""The server's end of a fork server and of each child."""

import marshal
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

from code_review_env.sandbox import confinement, protocol
from code_review_env.sandbox.clock import Clock, is_stopped
from code_review_env.sandbox.codec import MAX_BYTES
from code_review_env.sandbox.confinement import Layer
from code_review_env.sandbox.jobs import Job, TooSlow, wall_seconds
from code_review_env.sandbox.modules import WHOLE_LIBRARY, preloads

_FORK_SERVER_TIMEOUT_SECONDS = 60
_MAX_REPLY_BYTES = 4 * MAX_BYTES
# A child can send no signal, so these come from outside: an operator, or the OOM killer.
_OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT")

# Stand-in packages let the fork server import its few modules and none of their neighbours.
_BOOT = f"""
import sys
for name in ("code_review_env", "code_review_env.sandbox"):
    sys.modules[name] = type(sys)(name)
sys.modules[name].__path__ = [{str(Path(__file__).parent)!r}]
from code_review_env.sandbox.forkserver import main
main()
"""


class Lost(Exception):
    """A process of ours died through no fault of the submission."""


class Died(Exception):
    """The child closed its end, or broke the protocol."""


class OutOfTime(Exception):
    pass


def bare_environment(seed: int) -> dict[str, str]:
    """Nothing of ours, but for the one variable that some builds of Python need to start."""
    kept = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    return {
        **kept,
        "PYTHONHASHSEED": str(seed),
        "MALLOC_ARENA_MAX": "1",
        "LD_BIND_NOW": "1",
        "TZ": "UTC0",
    }


class ForkServer:
    def __init__(self, tier: int, layers: frozenset[Layer], seed: int) -> None:
        self._orders, their_orders = socket.socketpair()
        self._exit_statuses, their_exit_statuses = socket.socketpair()
        plan = confinement.plan(layers)
        channels = [their_orders.detach(), their_exit_statuses.detach()]
        fds = [fd for fd in (*channels, plan["landlock_fd"]) if fd]
        try:
            self.process = subprocess.Popen(
                # Not -I, which would ignore PYTHONHASHSEED.
                [sys.executable, "-sSPB", "-Xutf8", "-c", _BOOT, *map(str, channels)],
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
        settings = marshal.dumps(plan)
        self._order(protocol.frame(protocol.WORK, settings) + protocol.header(protocol.FORK, 0))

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
            message, fds, _, _ = socket.recv_fds(
                self._orders, size * protocol.FORK_BATCH_SIZE, protocol.FORK_BATCH_SIZE
            )
        except OSError as error:
            raise Lost(f"the fork server is gone: {error}") from None
        pids = [protocol.read_header(message[at:])[1] for at in range(0, len(message), size)]
        self._waiting.extend(zip(pids, fds))
        if len(fds) < protocol.FORK_BATCH_SIZE:
            raise Lost("the fork server is gone, or we are out of descriptors")
        self._order(protocol.header(protocol.FORK, 0))

    def _await_answer(self, channel: socket.socket) -> None:
        """A socket's own time-out would run on through a pause."""
        clock = Clock(self.process.pid, wall_seconds=_FORK_SERVER_TIMEOUT_SECONDS)
        if channel.fileno() < 0 or not clock.wait_for(channel.fileno(), select.POLLIN):
            self.process.kill()  # a late answer would be taken for the next one
            raise TimeoutError("it did not answer")

    def _order(self, message: bytes) -> None:
        with suppress(OSError):  # a dead fork server took its children with it
            self._orders.sendall(message)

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
        while True:
            kind, size = protocol.read_header(self._buffer)
            end = protocol.HEADER_BYTES + size
            if size > MAX_BYTES or self._received > _MAX_REPLY_BYTES:
                raise Died
            if len(self._buffer) >= end:
                payload = bytes(self._buffer[protocol.HEADER_BYTES : end])
                del self._buffer[:end]
                return kind, payload
            self._wait_for(select.POLLIN)
            try:
                data = os.read(self._fd, 1 << 16)
            except ConnectionError:
                data = b""
            if not data:
                self.hung_up = True
                raise Died
            self._received += len(data)
            self._buffer += data

    def check_time(self) -> None:
        if self._clock.is_up():
            raise self._why_time_is_up()

    def close(self) -> None:
        os.close(self._fd)

    def _wait_for(self, event: int) -> None:
        if not self._clock.wait_for(self._fd, event):
            raise self._why_time_is_up()

    def _why_time_is_up(self) -> Exception:
        if self._clock.cpu_used >= self._job.cpu_seconds:
            return OutOfTime()
        if self._clock.wall_used < self._wall_seconds:
            return TooSlow()
        return Lost("a child was stopped") if is_stopped(self.pid) else OutOfTime()
