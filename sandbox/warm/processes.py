"""The server's end of the fork server."""

import marshal
import os
import select
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from code_review_env.sandbox.common import protocol
from code_review_env.sandbox.common.access import tool_paths
from code_review_env.sandbox.common.arguments import UNDER_OURS, VARIABLES
from code_review_env.sandbox.common.clock import Clock
from code_review_env.sandbox.common.compiler import PLAIN_DATA
from code_review_env.sandbox.common.faults import Lost
from code_review_env.sandbox.common.interpreters import OUR_PYTHON, Interpreter
from code_review_env.sandbox.common.layers import bare_environment
from code_review_env.sandbox.common.runs import Limits
from code_review_env.sandbox.common.watch import Child, Ended, ended, handle_of, watch

_PATIENCE_SECONDS = 120

# Stand-in packages let the fork server import its few modules and none of their neighbours.
_BOOT = """
import sys
orders, root, package, warm_up, *installed = sys.argv[1:]
del sys.path[0]  # the working folder
for part in ("", ".sandbox", ".sandbox.common", ".sandbox.warm"):
    stand_in = sys.modules["code_review_env" + part] = type(sys)("code_review_env" + part)
    stand_in.__path__ = [package + part.replace(".", "/")]
standard = sys.path[:]
sys.path += installed
from code_review_env.sandbox.warm.forkserver import main
main(int(orders), root, standard, warm_up.split())
"""


def send_job(channel: socket.socket, job: dict[str, Any]) -> None:
    channel.sendall(protocol.frame(protocol.WORK, marshal.dumps(job, PLAIN_DATA)))


class ForkServer:
    def __init__(self, root: Path, python: Interpreter | None) -> None:
        """With no `python` it is ours, with our pytest."""
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        arguments = [str(theirs.fileno()), str(root), str(Path(__file__).parents[2])]
        variables = bare_environment(0) | VARIABLES
        if python:
            arguments.append("")
        else:
            arguments += [" ".join(UNDER_OURS), *{str(p.parent) for p in tool_paths().values()}]
            variables["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        with theirs:
            self.process = subprocess.Popen(
                [(python or OUR_PYTHON).executable, "-sSBu", "-Xutf8", "-c", _BOOT, *arguments],
                env=variables,
                cwd=(python or OUR_PYTHON).stdlib,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        with suppress(OSError):
            Path(f"/proc/{self.process.pid}/oom_score_adj").write_text("1000")

    def run(self, job: dict[str, Any], ruleset: int, limits: Limits) -> Ended:
        with self.confined_child(job, ruleset) as child:
            try:
                with handle_of(child.pid) as handle:
                    heard = watch(child, limits, handle, {})
            finally:
                status = self.end(child.pid)
        return ended(status, heard)

    @contextmanager
    def confined_child(self, job: dict[str, Any], *fds: int) -> Iterator[Child]:
        """Which the caller must `end`."""
        with ExitStack() as stack:
            channel, their_channel = map(stack.enter_context, socket.socketpair())
            output, their_output = map(stack.enter_context, socket.socketpair())
            self._order(protocol.FORK, 0, their_channel.fileno(), their_output.fileno(), *fds)
            their_channel.close()
            their_output.close()
            pid = protocol.read_header(self._answer(channel, protocol.HEADER_BYTES))[1]
            try:
                send_job(channel, job)
                self._answer(channel, len(protocol.READY))
            except BaseException:
                self.end(pid)
                raise
            yield Child(pid, output, channel, Path(job["scratch"]))

    def abandon(self) -> None:
        """Close our end only, as a forked copy of the server must."""
        self._orders.close()

    def close(self) -> None:
        with suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.abandon()

    def end(self, pid: int) -> int:
        """Returns once the child is dead."""
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                self._order(protocol.KILL_AND_REPORT, pid, theirs.fileno())
            return protocol.read_header(self._answer(ours, protocol.HEADER_BYTES))[1]

    def _order(self, kind: bytes, pid: int, *fds: int) -> None:
        socket.send_fds(self._orders, [protocol.header(kind, pid)], fds)

    def _answer(self, source: socket.socket, size: int) -> bytes:
        clock = Clock(self.process.pid, wall_seconds=_PATIENCE_SECONDS)
        answer = clock.wait_for(source.fileno(), select.POLLIN) and source.recv(size)
        if not answer:
            raise Lost("the fork server is gone, or a child failed to confine itself")
        return answer
