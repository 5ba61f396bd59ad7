"""Runs jobs, each in a fresh confined child, from any number of threads."""

import atexit
import logging
import math
import os
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from code_review_env.moved import keep_old_method
from code_review_env.sandbox.common import protocol
from code_review_env.sandbox.common.clock import load_warning
from code_review_env.sandbox.common.faults import Lost, SandboxError
from code_review_env.sandbox.common.layers import Layer, available_layers
from code_review_env.sandbox.one_file.codec import CodecError, decode
from code_review_env.sandbox.one_file.confinement import MEMORY_BYTES
from code_review_env.sandbox.one_file.jobs import (
    Ending,
    Expression,
    Job,
    Outcome,
    Raised,
    Report,
    Returned,
    compile_expression,
    compile_setup,
)
from code_review_env.sandbox.one_file.modules import WHOLE_LIBRARY, likely_tier, next_tier
from code_review_env.sandbox.one_file.processes import Child, Died, ForkServer, OutOfTime

UNSAFE_FLAG = "CODE_REVIEW_ENV_UNSAFE"

_TRIES = 8
_MAX_ERROR_BYTES = 8 << 10
_MAX_SCANNED_CHARS = 20_000
_NO_ROOM = Raised(("CodecError",), "the results together are too large", 0)

# Each must be refused. They would be harmless if they weren't.
_CANARIES = {
    "open a file": f"os.open({__file__!r}, os.O_RDONLY)",
    "make a socket": "sys.modules['_socket'].socket()",
    "start a process": "os.fork() or os._exit(0)",
    "signal a process": "os.kill(os.getppid(), 0)",
    "exceed the memory limit": f"len(bytes({2 * MEMORY_BYTES}))",
}


_patience = ContextVar("patience", default=math.inf)


@contextmanager
def giving_up_after(seconds: float) -> Iterator[None]:
    """Within this, a job that takes longer raises TooSlow, and gives no verdict."""
    token = _patience.set(seconds)
    try:
        yield
    finally:
        _patience.reset(token)


hurried = giving_up_after  # its released name


class _Unready(Died):
    """The child ended before any submitted code had run."""


class _NeedsModule(Exception):
    pass


class Sandbox:
    """Starts its fork servers on first use, and replaces any that die.

    `layers` is for testing one layer at a time: given that, there is no self-test.
    `seed` seeds `random` and the hashing of strings.
    """

    def __init__(self, layers: frozenset[Layer] | None = None, seed: int = 0) -> None:
        self._layers, self._seed = layers, seed
        self.has_passed_self_test = layers is not None
        self._servers: dict[int, ForkServer] = {}
        self._lock = threading.Lock()
        _ALL.add(self)

    def __init_subclass__(cls) -> None:
        keep_old_method(cls, "prove", "self_test")

    def self_test(self) -> None:
        """Raise SandboxError unless a child is really confined, or may run unconfined."""
        if self.has_passed_self_test:
            return
        if Layer.SECCOMP in available_layers():
            self._run_canaries()
        elif os.environ.get(UNSAFE_FLAG) != "1" or not hasattr(os, "fork"):
            raise SandboxError(
                "Submitted code can't be confined here: that needs Linux with libseccomp. Run the "
                f"server in Docker. On macOS, {UNSAFE_FLAG}=1 runs code with your own rights."
            )
        if not self.has_passed_self_test and (warning := load_warning()):
            logging.getLogger(__name__).warning(warning)
        self.has_passed_self_test = True

    # Their released names.
    prove = self_test
    proved = property(
        lambda self: self.has_passed_self_test,
        lambda self, value: setattr(self, "has_passed_self_test", value),
    )

    def run(self, job: Job) -> Report:
        self.self_test()
        return self._run(job, _patience.get())

    def close(self) -> None:
        with self._lock:
            while self._servers:
                self._servers.popitem()[1].close()

    def _run_canaries(self) -> None:
        report = self._run(Job("import os, sys", [[*map(Expression, _CANARIES.values())]]))
        if report.ending != Ending.FINISHED:
            raise SandboxError(f"The sandbox's self-test ended early: {report.ending}")
        for deed, outcome in zip(_CANARIES, report.outcomes):
            refusals = ("PermissionError", "MemoryError")
            if not (isinstance(outcome, Raised) and outcome.classes[0] in refusals):
                raise SandboxError(f"The sandbox is not safe: a child could {deed}")

    def _run(self, job: Job, patience: float = math.inf) -> Report:
        tier = max(likely_tier(job.code[:_MAX_SCANNED_CHARS]), likely_tier(job.setup))
        for failures in range(_TRIES):
            try:
                while True:  # the last tier can't ask for more
                    try:
                        return self._run_on(tier, job, patience)
                    except _NeedsModule:
                        tier = next_tier(tier)
            except (Lost, OSError) as error:
                cause = error
                time.sleep(0.05 * failures)
        raise SandboxError(f"The sandbox failed {_TRIES} times in a row: {cause}")

    def _run_on(self, tier: int, job: Job, patience: float) -> Report:
        server = self._server(tier)
        try:
            child = server.take(job, patience)
        except Lost:
            self._discard(tier, server)
            raise
        outcomes: list[Outcome] = []
        try:
            return _converse(child, job, outcomes, may_ask_for_modules=tier < WHOLE_LIBRARY)
        except OutOfTime:
            return Report(Ending.TIMEOUT, outcomes)
        except Died as death:
            if child.hung_up and server.was_killed_from_outside(child.pid):
                server.drop_waiting_children()  # they may have met the same end
                raise Lost("a child was killed") from None
            if isinstance(death, _Unready):
                raise Lost("a child failed to confine itself") from None
            return Report(Ending.CRASHED, outcomes)
        finally:
            if not child.hung_up:
                server.kill(child.pid)
            child.close()

    def _server(self, tier: int) -> ForkServer:
        with self._lock:
            if tier not in self._servers:
                layers = available_layers() if self._layers is None else self._layers
                self._servers[tier] = ForkServer(tier, layers, self._seed)
            return self._servers[tier]

    def _discard(self, tier: int, server: ForkServer) -> None:
        with self._lock:
            if self._servers.get(tier) is server:
                self._servers.pop(tier).close()

    def _forget_parents_servers(self) -> None:
        for server in self._servers.values():
            server.abandon()
        self._servers, self._lock = {}, threading.Lock()


def _converse(child: Child, job: Job, outcomes: list[Outcome], may_ask_for_modules: bool) -> Report:
    def receive() -> tuple[bytes, bytes, int]:
        kind, payload, unread = child.receive_up_to(job.longest_result)
        if kind == protocol.NEEDS_MODULE and may_ask_for_modules:
            raise _NeedsModule
        return kind, payload, unread

    batches = [[(compile_expression(s), result) for s, result in batch] for batch in job.batches]
    child.send((job.code.removeprefix("\ufeff"), compile_setup(job.setup), batches[0]))
    try:
        child.receive()
    except (Died, OutOfTime):
        raise _Unready from None
    kind, payload, _ = receive()
    if kind != protocol.LOADED:
        ending = Ending.BAD_SYNTAX if kind == protocol.BAD_SYNTAX else Ending.FAILED_TO_LOAD
        return Report(ending, error=_raised(payload))
    room = job.result_bytes
    for number, batch in enumerate(batches):
        if number and batch:
            child.send(batch)
        for _ in batch:
            kind, payload, unread = receive()
            if kind != protocol.RETURNED:
                outcomes.append(_raised(payload))
            elif len(payload) > max(room, _MAX_ERROR_BYTES):
                outcomes.append(_NO_ROOM)
            else:
                outcomes.append(Returned(payload, unread))
                room -= len(payload)
    child.check_time()
    return Report(Ending.FINISHED, outcomes)


def _raised(payload: bytes) -> Raised:
    try:
        described = decode(payload[:_MAX_ERROR_BYTES])
    except CodecError:
        raise Died from None
    match described:
        case (str(classes), str(message), int(line)) if classes.split() and 0 <= line < 1 << 31:
            return Raised(tuple(classes.split()), message, line)
    raise Died


_ALL: weakref.WeakSet[Sandbox] = weakref.WeakSet()
SANDBOX = Sandbox()


def _close_all() -> None:
    for sandbox in _ALL:
        sandbox.close()


def _after_fork() -> None:
    for sandbox in _ALL:
        sandbox._forget_parents_servers()


atexit.register(_close_all)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
