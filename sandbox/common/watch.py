"""The watch that the server keeps on a child while it runs."""

import os
import re
import select
import signal
import socket
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from typing import NamedTuple, Protocol

from code_review_env.sandbox.common.access import syscall
from code_review_env.sandbox.common.clock import Clock
from code_review_env.sandbox.common.faults import Lost
from code_review_env.sandbox.common.pacing import keep_pace
from code_review_env.sandbox.common.room import room_in
from code_review_env.sandbox.common.runs import (
    MOST_SCRATCH_FILES,
    MOST_THREADS,
    OUTPUT_BYTES,
    SCRATCH_BYTES,
    Limits,
)

_GATHERING_MILLISECONDS, _FEW_BYTES = 10, 4096
_INSPECTION_SECONDS = 0.025
_PIDFD_OPEN, _PIDFD_SEND_SIGNAL = 434, 424  # by number, since some builds of Python lack them
_DELETED = re.compile(rb"(?m)^.* \(deleted\)$")
_MAPPED_FILE_BYTES = SCRATCH_BYTES // 4  # charged for a file whose size can't be seen


class Heard(NamedTuple):
    stopped: str | None  # the limit that it passed, as a sentence
    output: bytes
    records: bytes
    seconds: float
    least_room: float  # see `room_in`


class Ended(NamedTuple):
    status: int  # as `waitpid` gives it
    stopped: str | None
    output: bytes
    records: bytes
    seconds: float
    least_room: float


def ended(status: int, heard: Heard) -> Ended:
    if not heard.stopped and os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGKILL:
        raise Lost("a child was killed")
    return Ended(status, *heard)


class Child(NamedTuple):
    pid: int
    output: socket.socket
    channel: socket.socket
    scratch: Path
    nursery: tuple[int, ...] = ()  # its id, if the child has one: they share their limits
    is_nursery: bool = False  # which keeps its priority, since later runs inherit that


@contextmanager
def handle_of(pid: int) -> Iterator[int]:
    """A descriptor that can be read once the process has ended."""
    handle = syscall(_PIDFD_OPEN, pid, 0)
    try:
        yield handle
    finally:
        os.close(handle)


class Gauges(Protocol):
    """What a run has used."""

    clock: Clock

    def excess(self) -> str | None:
        """The limit that it has passed, other than one of time."""

    def room(self) -> float: ...

    def keep_pace(self, seconds: float) -> None: ...


class _OneProcess:
    def __init__(self, child: Child, limits: Limits) -> None:
        self._child = child
        self._inspected = cycle([[child.pid]] * 9 + [[child.pid, *child.nursery]])
        self.clock = Clock(child.pid, limits.cpu_seconds, limits.wall_seconds)

    def excess(self) -> str | None:
        return excess(next(self._inspected), self._child.scratch)

    def room(self) -> float:
        return room_in(self._child.scratch)

    def keep_pace(self, seconds: float) -> None:
        keep_pace(seconds, [self._child.pid] * (not self._child.is_nursery))


def kill_by_handle(handle: int) -> None:
    """Of a process that may have ended already."""
    with suppress(ProcessLookupError):
        syscall(_PIDFD_SEND_SIGNAL, handle, signal.SIGKILL, None, 0)


def watch(
    child: Child,
    limits: Limits,
    until: int,
    errands: Mapping[int, Callable[[], bool]],
    gauges: Gauges | None = None,
) -> Heard:
    """Reads what the child says until `until` can be read, or until it passes a limit.

    An errand is run whenever its descriptor is ready, for as long as it returns True.
    """
    output, records = bytearray(), bytearray()
    streams = {child.output.fileno(): output, child.channel.fileno(): records}
    gauges = gauges or _OneProcess(child, limits)
    clock, poll, all_but_records = gauges.clock, select.poll(), select.poll()
    for fd in (until, *streams, *errands):
        poll.register(fd, select.POLLIN)
        all_but_records.register(fd, select.POLLIN * (fd != child.channel.fileno()))
    heard, heard_at, stopped = 0, 0.0, None
    least_room, told = gauges.room(), 0.0
    inspect_at = time.monotonic() + _INSPECTION_SECONDS
    while not stopped:
        ready = [fd for fd, _ in poll.poll(_INSPECTION_SECONDS * 1000)]
        if ready == [until]:
            break
        for fd in ready:
            if fd != until and not (_read(fd, streams[fd]) if fd in streams else errands[fd]()):
                poll.unregister(fd)
        if len(records) > heard:
            if len(records) - heard < _FEW_BYTES:
                all_but_records.poll(_GATHERING_MILLISECONDS)  # or each test would wake us twice
            heard, heard_at = len(records), clock.wall_used
        if len(output) > OUTPUT_BYTES:
            stopped = f"It printed more than {OUTPUT_BYTES >> 20} MiB, and was stopped."
        elif len(records) > limits.record_bytes:
            stopped = "It reported too many tests, and was stopped."
        elif clock.is_up():
            stopped = (
                f"It timed out. It gets {limits.cpu_seconds:g} s of CPU time, and "
                f"{limits.wall_seconds:g} s by the clock."
            )
        elif clock.wall_used - heard_at > limits.silent_seconds:
            stopped = f"One test took over {limits.silent_seconds:g} s, and the run was stopped."
        elif time.monotonic() >= inspect_at:
            if too_much := gauges.excess():
                stopped = f"It used more than {too_much}, and was stopped."
            least_room = min(least_room, gauges.room())
            gauges.keep_pace(max(0, clock.wall_used - told))
            told = max(told, clock.wall_used)
            inspect_at = time.monotonic() + _INSPECTION_SECONDS
    seconds, least_room = clock.seconds(), min(least_room, gauges.room())
    return Heard(stopped, bytes(output), bytes(records), seconds, least_room)


def _read(fd: int, into: bytearray) -> bool:
    data = b""
    with suppress(ConnectionError):
        data = os.read(fd, 1 << 16)
    into += data
    return bool(data)


def excess(pids: Iterable[int], scratch: Path) -> str | None:
    """No kernel limit bounds these for one process, short of a cgroup."""
    size = count = 0
    for pid in pids:
        with suppress(OSError):
            if len(threads := os.listdir(f"/proc/{pid}/task")) > MOST_THREADS:
                return f"{MOST_THREADS} threads"
            # The first thread may have ended, and then shows nothing.
            size += sum(_unlinked_bytes(f"/proc/{pid}/task/{t}", scratch) for t in threads[-1:])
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
    sizes, maps = {}, Path(thread, "maps").read_bytes()
    for line in _DELETED.findall(maps) if b"(deleted)" in maps else ():
        if bytes(scratch) in line:
            sizes[int(line.split()[4])] = _MAPPED_FILE_BYTES
    with os.scandir(f"{thread}/fd") as descriptors:
        for entry in descriptors:
            with suppress(OSError):
                if (file := entry.stat()).st_nlink == 0:
                    sizes[file.st_ino] = file.st_size
    return sum(sizes.values())
