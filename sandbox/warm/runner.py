"""Runs code within a checkout, each time in a fresh confined child, from any number of threads."""

import atexit
import os
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from code_review_env.sandbox.common import access, syscalls
from code_review_env.sandbox.common.checkout import Checkout, remove_folder
from code_review_env.sandbox.common.faults import Lost, SandboxError
from code_review_env.sandbox.common.interpreters import Interpreter
from code_review_env.sandbox.common.layers import require_layers
from code_review_env.sandbox.common.pacing import keep_pace
from code_review_env.sandbox.common.results import result_of
from code_review_env.sandbox.common.runs import (
    MEMORY_BYTES,
    Limits,
    Opening,
    Result,
    Run,
)
from code_review_env.sandbox.warm.idle import Nurseries
from code_review_env.sandbox.warm.jobs import Plan, nursery_plans, whole_job
from code_review_env.sandbox.warm.nursery import Nursery, Unfit
from code_review_env.sandbox.warm.processes import ForkServer

_TRIES = 5
_SECONDS_TO_START = 0.01  # what a run is taken to cost beyond what its clock saw

# Each must be refused. They aim at a decoy of our own, and would be harmless if they weren't.
_CANARIES = {
    "read a file outside its tree": "open(decoy).close()",
    "list the other trees": "os.listdir(os.path.dirname(decoy))",
    "write to its tree": "open('new', 'w').close()",
    "change a file's mode": "os.chmod(decoy, 0o600)",
    "keep a descriptor of ours": "assert sum(map(is_open, range(1024))) > 5",
    "make a socket": "socket.socket().close()",
    "start a process": "os.fork() or os._exit(0)",
    "signal a process": "os.kill(os.getppid(), 0)",
    "exceed the memory limit": f"bytes({2 * MEMORY_BYTES})",
}
_CANARY = """import os, socket, tempfile
decoy = {decoy!r}
is_open = lambda fd: os.path.lexists(f"/proc/self/fd/{{fd}}")  # streams, channel and bytecode
tempfile.TemporaryFile().write(b"it may write here")
for deed, attempt in {canaries!r}.items():
    try:
        exec(attempt)
        print(deed)
    except (PermissionError, MemoryError, AssertionError):
        pass
"""


class WarmRunner:
    """Starts a fork server for each Python on first use, and replaces any that dies."""

    name: Literal["warm", "plain"] = "warm"
    needs: tuple[Literal["bubblewrap"], ...] = ()

    _lock: threading.Lock
    _root: Path | None
    _servers: dict[Interpreter | None, ForkServer]
    _nurseries: Nurseries

    def __init__(self) -> None:
        self.proved = False
        self._forget()
        atexit.register(self.close)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._after_fork)

    @property
    def root(self) -> Path:
        """The private folder that holds every checkout and scratch folder."""
        with self._lock:
            if self._root is None or not self._root.exists():
                try:
                    self._root = Path(tempfile.mkdtemp(prefix="code-review-env-")).resolve()
                except OSError as error:
                    raise SandboxError(
                        "Pull requests need a writable temporary folder: set TMPDIR. "
                        f"({error.strerror})"
                    ) from None
            return self._root

    def self_test(self) -> None:
        """Raise SandboxError unless a child is really confined."""
        if self.proved:
            return
        require_layers()
        try:
            for opening in (None, Opening()):
                self._fly_canary(opening)
        except OSError as error:
            raise SandboxError(f"The sandbox's self-test failed: {error.strerror}.") from None
        self.proved = True

    prove = self_test  # its released name

    def _fly_canary(self, opening: Opening | None) -> None:
        with tempfile.NamedTemporaryFile(dir=self.root) as decoy:
            code = _CANARY.format(decoy=decoy.name, canaries=_CANARIES)
            run = Run(Limits(10, 60), code, opening=opening)
            result = self._run(Checkout(self.root, {}, {}), run)
        if not result.passed:
            raise SandboxError(f"The sandbox's self-test failed: {result.stopped or result.output}")
        if result.output:
            raise SandboxError(f"The sandbox is not safe: a child could {result.output.strip()}")

    def run(self, checkout: Checkout, run: Run) -> Result:
        self.self_test()
        keep_pace(_SECONDS_TO_START)
        return self._run(checkout, run)

    @contextmanager
    def keeping_warm(self, most: int) -> Iterator[None]:
        """Keeps no more idle nurseries than that, for work that never returns to a tree."""
        nurseries, before = self._nurseries, self._nurseries.most
        nurseries.most = min(most, before)
        try:
            yield
        finally:
            nurseries.most = before

    def close(self) -> None:
        for nursery in self._nurseries.take_all():
            nursery.close()
        with self._lock:
            while self._servers:
                self._servers.popitem()[1].close()
            if self._root:
                remove_folder(self._root)
            self._root = None

    def _run(self, checkout: Checkout, run: Run) -> Result:
        for failures in range(_TRIES):
            try:
                server = self._running_server(checkout.python if checkout.has_own_pytest else None)
                for plan in () if failures else nursery_plans(checkout, run):
                    if result := self._run_warm(server, checkout, run, plan):
                        return result
                return self._run_cold(server, checkout, run)
            except (Lost, OSError) as error:
                cause = getattr(error, "strerror", None) or error  # without our paths
                time.sleep(0.05 * failures)
        raise SandboxError(f"The sandbox failed {_TRIES} times in a row: {cause}")

    def _run_cold(self, server: ForkServer, checkout: Checkout, run: Run) -> Result:
        scratch = _new_scratch(checkout)
        try:
            with _ruleset(checkout.readable, checkout, scratch) as ruleset:
                ended = server.run(whole_job(checkout, run, scratch), ruleset, run.limits)
        finally:
            remove_folder(scratch)
        return result_of(ended, run, checkout, scratch)

    def _run_warm(
        self, server: ForkServer, checkout: Checkout, run: Run, plan: Plan
    ) -> Result | None:
        """None if it must start afresh."""
        if not (nursery := self._nurseries.take(plan.key) or self._opened(server, checkout, plan)):
            return None
        try:
            ended = nursery.run(plan.job(nursery.scratch), run.limits)
        except BaseException:
            nursery.close()
            raise
        self._nurseries.put_back(plan.key, nursery)
        return ended and result_of(ended, run, checkout, nursery.scratch)

    def _opened(self, server: ForkServer, checkout: Checkout, plan: Plan) -> Nursery | None:
        if self._nurseries.is_unfit(plan.key) or not syscalls.asking_filter():
            return None
        nursery = Nursery(server, plan.checkout, _new_scratch(checkout))
        try:
            with _ruleset(plan.readable, checkout, nursery.scratch) as ruleset:
                nursery.open(plan.opening(nursery.scratch), ruleset, plan.limits)
        except BaseException as error:
            nursery.close()
            if not isinstance(error, Unfit | Lost):
                raise
            self._nurseries.note_unfit(plan.key)
            return None
        return nursery

    def _running_server(self, python: Interpreter | None) -> ForkServer:
        root = self.root
        with self._lock:
            if python in self._servers and self._servers[python].process.poll() is not None:
                self._servers.pop(python).abandon()
            if python not in self._servers:
                self._servers[python] = ForkServer(root, python)
            return self._servers[python]

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._root, self._servers = None, {}
        self._nurseries = Nurseries()

    def _after_fork(self) -> None:
        self._nurseries.abandon()
        for server in self._servers.values():
            server.abandon()
        self._forget()


def _new_scratch(checkout: Checkout) -> Path:
    return Path(tempfile.mkdtemp(os.urandom(12).hex(), dir=checkout.home.parent))


@contextmanager
def _ruleset(readable: Sequence[Path], checkout: Checkout, scratch: Path) -> Iterator[int]:
    ruleset = access.ruleset(readable, scratch, checkout.python)
    try:
        yield ruleset
    finally:
        os.close(ruleset)


WARM = WarmRunner()
