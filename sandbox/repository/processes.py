"""The server's end of the fork server, and the watch that it keeps on each child."""

import marshal
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from code_review_env.sandbox import protocol
from code_review_env.sandbox.clock import Clock
from code_review_env.sandbox.processes import Lost, bare_environment
from code_review_env.sandbox.repository.access import syscall, tool_paths
from code_review_env.sandbox.repository.jobs import (
    MOST_SCRATCH_FILES,
    MOST_THREADS,
    OUTPUT_BYTES,
    SCRATCH_BYTES,
    Limits,
)

_PATIENCE_SECONDS = 120
_INSPECTION_SECONDS = 0.025
_RECORD_BYTES = 64 << 20
_PIDFD_OPEN = 434
_MAPPED_FILE_BYTES = SCRATCH_BYTES // 4  # charged for a file whose size can't be seen

# Stand-in packages let the fork server import its few modules and none of their neighbours.
_BOOT = """
import sys
orders, root, package, *installed = sys.argv[1:]
for name in ("code_review_env", "code_review_env.sandbox", "code_review_env.sandbox.repository"):
    sys.modules[name] = type(sys)(name)
    sys.modules[name].__path__ = ["/".join([package, *name.split(".")[1:]])]
standard = sys.path[:]
sys.path += installed
from code_review_env.sandbox.repository.forkserver import main
main(int(orders), root, standard)
"""
_ENVIRONMENT = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "CI": "true",  # with which Hypothesis draws the same examples every time
    "USER": "user",
    "LANG": "C.UTF-8",
    "COLUMNS": "100",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class Ended(NamedTuple):
    status: int  # as `waitpid` gives it
    stopped: str | None
    output: bytes
    records: bytes


class ForkServer:
    def __init__(self, root: Path) -> None:
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        installed = {str(path.parent) for path in tool_paths().values()}
        arguments = [str(theirs.fileno()), str(root), str(Path(__file__).parents[2]), *installed]
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-sSPBu", "-Xutf8", "-c", _BOOT, *arguments],
                env=bare_environment(0) | _ENVIRONMENT,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        with suppress(OSError):
            Path(f"/proc/{self.process.pid}/oom_score_adj").write_text("1000")

    def run(self, job: dict[str, Any], ruleset: int, limits: Limits) -> Ended:
        with ExitStack() as stack:
            channel, their_channel = map(stack.enter_context, socket.socketpair())
            output, their_output = map(stack.enter_context, socket.socketpair())
            self._order(protocol.FORK, 0, their_channel.fileno(), their_output.fileno(), ruleset)
            their_channel.close()
            their_output.close()
            pid = protocol.read_header(self._answer(channel, protocol.HEADER_BYTES))[1]
            streams = {output: bytearray(), channel: bytearray()}
            try:
                channel.sendall(protocol.frame(protocol.WORK, marshal.dumps(job)))
                self._answer(channel, len(protocol.READY))
                stopped = _watch(pid, streams, Path(job["scratch"]), limits)
            finally:
                status = self._end(pid)
            if not stopped and os.waitstatus_to_exitcode(status) == -signal.SIGKILL:
                raise Lost("a child was killed")
            return Ended(status, stopped, *map(bytes, streams.values()))

    def abandon(self) -> None:
        """Close our end only, as a forked copy of the server must."""
        self._orders.close()

    def close(self) -> None:
        with suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.abandon()

    def _end(self, pid: int) -> int:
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


def _watch(
    pid: int, streams: dict[socket.socket, bytearray], scratch: Path, limits: Limits
) -> str | None:
    """Reads what the child says until it ends, or until it passes a limit, which is then named."""
    clock, poll = Clock(pid, limits.cpu_seconds, limits.wall_seconds), select.poll()
    heard, heard_at = 0, 0.0
    by_fd = {stream.fileno(): data for stream, data in streams.items()}
    output, records = streams.values()
    ended = syscall(_PIDFD_OPEN, pid, 0)
    try:
        for fd in (ended, *by_fd):
            poll.register(fd, select.POLLIN)
        inspect_at = time.monotonic() + _INSPECTION_SECONDS
        while True:
            ready = [fd for fd, _ in poll.poll(_INSPECTION_SECONDS * 1000)]
            if ready == [ended]:
                return None
            for fd in by_fd.keys() & ready:
                data = b""
                with suppress(ConnectionError):
                    data = os.read(fd, 1 << 16)
                by_fd[fd] += data
                if not data:
                    poll.unregister(fd)
            if len(output) > OUTPUT_BYTES or len(records) > _RECORD_BYTES:
                return f"It printed more than {OUTPUT_BYTES >> 20} MiB, and was stopped."
            if clock.is_up():
                return (
                    f"It timed out. It gets {limits.cpu_seconds:g} s of CPU time, and "
                    f"{limits.wall_seconds:g} s by the clock."
                )
            if len(records) > heard:
                heard, heard_at = len(records), clock.wall_used
            if clock.wall_used - heard_at > limits.silent_seconds:
                return f"One test took over {limits.silent_seconds:g} s, and the run was stopped."
            if time.monotonic() >= inspect_at:
                if excess := _excess(pid, scratch):
                    return f"It used more than {excess}, and was stopped."
                inspect_at = time.monotonic() + _INSPECTION_SECONDS
    finally:
        os.close(ended)


def _excess(pid: int, scratch: Path) -> str | None:
    """No kernel limit bounds these for one process, short of a cgroup."""
    size = count = 0
    with suppress(OSError):
        if len(threads := os.listdir(f"/proc/{pid}/task")) > MOST_THREADS:
            return f"{MOST_THREADS} threads"
        # The first thread may have ended, and then shows nothing.
        size = sum(_unlinked_bytes(f"/proc/{pid}/task/{t}", scratch) for t in threads[-1:])
    folders = [str(scratch)]
    while folders and count <= MOST_SCRATCH_FILES:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    count += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # too deep or unreadable, and so a place to hide any amount
            count += MOST_SCRATCH_FILES
    if size > SCRATCH_BYTES or count > MOST_SCRATCH_FILES:
        return f"{SCRATCH_BYTES >> 20} MiB or {MOST_SCRATCH_FILES:,} files of scratch space"
    return None


def _unlinked_bytes(thread: str, scratch: Path) -> int:
    """Of files that have no name, and that a descriptor or a mapping keeps on the disk."""
    sizes = {}
    for line in Path(thread, "maps").read_bytes().split(b"\n"):
        if line.endswith(b" (deleted)") and bytes(scratch) in line:
            sizes[int(line.split()[4])] = _MAPPED_FILE_BYTES
    with os.scandir(f"{thread}/fd") as descriptors:
        for entry in descriptors:
            with suppress(OSError):
                if (file := entry.stat()).st_nlink == 0:
                    sizes[file.st_ino] = file.st_size
    return sum(sizes.values())
