"""Starts a run's launcher, with or without namespaces, and watches the run to its end."""

import json
import marshal
import math
import os
import select
import signal
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from code_review_env.sandbox.common import access, syscalls
from code_review_env.sandbox.common.checkout import DATE, Checkout
from code_review_env.sandbox.common.clock import Clock
from code_review_env.sandbox.common.compiler import PLAIN_DATA
from code_review_env.sandbox.common.faults import Lost
from code_review_env.sandbox.common.layers import bare_environment
from code_review_env.sandbox.common.pacing import NICENESS
from code_review_env.sandbox.common.runs import MEMORY_BYTES, SCRATCH_BYTES, Run
from code_review_env.sandbox.common.watch import (
    Child,
    Ended,
    ended,
    handle_of,
    kill_by_handle,
    watch,
)
from code_review_env.sandbox.plain import bubblewrap, gauges, venv
from code_review_env.sandbox.plain.inside.startup import READY
from code_review_env.sandbox.plain.syscalls import namespace_filter

_PATIENCE_SECONDS = 120
_BOOT = f"""import sys
sys.path.append(sys.argv[1])
from {venv.PACKAGE}.launcher import main
main(*sys.argv[2:])"""


class _Launched(NamedTuple):
    process: "subprocess.Popen[bytes]"
    output: socket.socket
    channel: socket.socket
    control: socket.socket


def run_alone(checkout: Checkout, run: Run, places: venv.Places) -> Ended:
    """As one process, under the rules of the warm runner."""
    bpf = syscalls.child_filter(access.abi() >= 3, False, True)
    _write_plan(
        places.venv, checkout, run, places, bpf, RLIMIT_FSIZE=SCRATCH_BYTES, RLIMIT_NOFILE=256
    )
    readable = [*checkout.readable, places.venv]
    with ExitStack() as stack:
        ruleset = access.ruleset(readable, places.scratch, checkout.python, True)
        stack.callback(os.close, ruleset)
        it = stack.enter_context(_launched([], checkout, places, ruleset))
        _await_ready(it, pid := it.process.pid)
        with handle_of(pid) as handle:
            heard = watch(Child(pid, it.output, it.channel, places.scratch), run.limits, handle, {})
    code = it.process.returncode
    return ended(-code if code < 0 else code << 8, heard)


def run_in_namespaces(checkout: Checkout, run: Run, places: venv.Places, folder: Path) -> Ended:
    """`folder` is where its virtual environment lies on this machine."""
    inside = {
        "user": bubblewrap.USER,
        "head": bubblewrap.HEAD,
        "needed": [str(path) for path in (places.site, places.dependencies) if path],
        "rights": access.rights_in_namespaces([*bubblewrap.WRITABLE, "/dev"]),
        "niceness": NICENESS,
    }
    rlimits = {"RLIMIT_NPROC": gauges.MOST_TASKS, "RLIMIT_NOFILE": 1024}
    _write_plan(folder, checkout, run, places, namespace_filter(), inside, **rlimits)
    bubblewrap.write_etc(folder)
    with ExitStack() as stack:
        stack.callback(os.close, ruleset := access.empty_ruleset())
        info, their_info = map(stack.enter_context, socket.socketpair())
        block, their_block = map(stack.enter_context, socket.socketpair())
        wrapper = bubblewrap.command(checkout, folder, their_info.fileno(), their_block.fileno())
        fds = [their_info.fileno(), *[their_block.fileno()] * bubblewrap.is_root()]
        it = stack.enter_context(_launched(wrapper, checkout, places, ruleset, fds))
        their_info.close()
        try:
            handle = stack.enter_context(handle_of(pid := _first_process(it, info)))
        except ProcessLookupError:
            raise _not_started(it) from None
        stack.callback(_end_namespace, it, handle, block)
        if bubblewrap.is_root():
            bubblewrap.map_users(pid)
            block.send(b"!")
        _await_ready(it, pid)
        child = Child(pid, it.output, it.channel, places.scratch)
        heard = watch(
            child, run.limits, handle, {}, gauges.NamespaceGauges(pid, it.control, run.limits)
        )
        if heard.stopped:
            return Ended(signal.SIGKILL, *heard)
        if not (status := it.control.recv(16, socket.MSG_DONTWAIT)):
            raise Lost("a run's first process was killed")
        return Ended(int(status), *heard)


def _write_plan(
    folder: Path,
    checkout: Checkout,
    run: Run,
    places: venv.Places,
    bpf: bytes,
    namespaces: dict[str, Any] | None = None,
    **rlimits: int,
) -> None:
    # The server keeps the exact time. The limit on it here is for when the server itself is stuck.
    cpu_seconds = math.ceil(run.limits.cpu_seconds) + 10
    rlimits |= {"RLIMIT_AS": MEMORY_BYTES, "RLIMIT_CORE": 0, "RLIMIT_CPU": cpu_seconds}
    plan: dict[str, Any] = {
        "confinement": {"rlimits": rlimits, "filter": bpf, "own_pid": syscalls.OWN_PID},
        "namespaces": namespaces,
        "tree": str(places.tree),
        "date": DATE,
        "command": venv.command(checkout, run, places),
        "variables": venv.variables(checkout, places),
    }
    (folder / "plan").write_bytes(marshal.dumps(plan, PLAIN_DATA))


@contextmanager
def _launched(
    wrapper: list[str],
    checkout: Checkout,
    places: venv.Places,
    ruleset: int,
    more: Sequence[int] = (),
) -> Iterator[_Launched]:
    """It is dead afterwards."""
    with ExitStack() as stack:
        pairs = [[*map(stack.enter_context, socket.socketpair())] for _ in range(3)]
        ours, (output, channel, control) = zip(*pairs)
        fds = [channel.fileno(), ruleset, control.fileno()]
        files = places.venv / venv.site_packages(checkout), places.venv / "plan"
        process = subprocess.Popen(
            [*wrapper, checkout.python.executable, "-ISBc", _BOOT, *files, *map(str, fds)],
            env=bare_environment(0),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=output.fileno(),
            stderr=output.fileno(),
            pass_fds=[*fds, *more],
            start_new_session=True,
        )
        try:
            for theirs in (output, channel, control):
                theirs.close()
            yield _Launched(process, *ours)
        finally:
            process.kill()
            process.wait()


def _first_process(it: _Launched, info: socket.socket) -> int:
    said, clock = b"", Clock(it.process.pid, wall_seconds=_PATIENCE_SECONDS)
    while not said.rstrip().endswith(b"}"):
        if not (more := clock.wait_for(info.fileno(), select.POLLIN) and info.recv(4096)):
            raise _not_started(it)
        said += more
    return int(json.loads(said)["child-pid"])


def _await_ready(it: _Launched, pid: int) -> None:
    clock = Clock(pid, wall_seconds=_PATIENCE_SECONDS)
    if not clock.wait_for(it.channel.fileno(), select.POLLIN) or it.channel.recv(1) != READY:
        raise _not_started(it)


def _not_started(it: _Launched) -> Lost:
    """No code but ours has run yet, so its last words can be trusted."""
    said = b""
    with suppress(OSError):
        said = it.output.recv(1 << 16, socket.MSG_DONTWAIT)
    return Lost(said.decode(errors="replace").strip().rpartition("\n")[2] or "Python didn't start")


def _end_namespace(it: _Launched, handle: int, block: socket.socket) -> None:
    """Its first process ends only once all the others have."""
    kill_by_handle(handle)
    poll = select.poll()
    poll.register(handle, select.POLLIN)
    poll.poll()
    block.close()
    if it.process.poll() is None:  # let bubblewrap reap it, since a container's init may not
        with suppress(ProcessLookupError), handle_of(it.process.pid) as wrapper:
            Clock(it.process.pid, wall_seconds=1).wait_for(wrapper, select.POLLIN)
