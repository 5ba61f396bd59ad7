"""What all the processes of a run's namespaces use together."""

import os
import re
import socket
from contextlib import suppress
from pathlib import Path

from code_review_env.sandbox.common.clock import Clock, NamespaceClock, processes_in, threads_of
from code_review_env.sandbox.common.pacing import must_give_way
from code_review_env.sandbox.common.runs import MEMORY_BYTES, Limits
from code_review_env.sandbox.plain.bubblewrap import WRITABLE

MOST_TASKS = 256  # processes and threads, which the kernel counts
ALL_MEMORY_BYTES = 2 * MEMORY_BYTES
MOST_FILES = 200_000  # in each writable folder

_RESIDENT = re.compile(rb"(?m)^(?:VmRSS|VmSwap|VmPTE):\s*(\d+)")
_SHARE = re.compile(rb"(?m)^(?:Pss|SwapPss):\s*(\d+)")


class NamespaceGauges:
    """`pid` is the first process, which listens on `control`."""

    def __init__(self, pid: int, control: socket.socket, limits: Limits) -> None:
        self._root, self._control = f"/proc/{pid}/root", control
        self.clock: Clock = NamespaceClock(pid, limits.cpu_seconds, limits.wall_seconds)

    def excess(self) -> str | None:
        for folder in WRITABLE:
            with suppress(OSError):
                disk = os.statvfs(self._root + folder)
                if disk.f_files - disk.f_ffree > MOST_FILES:
                    return f"{MOST_FILES:,} files of scratch space"
        # The first thread may have ended, and then shows nothing.
        threads = [t for p in processes_in(f"{self._root}/proc") for t in threads_of(p)[-1:]]
        resident = {thread: _bytes(f"{thread}/status", _RESIDENT) for thread in threads}
        # Forks share pages. Dividing those among them is slow, so it is done only when it matters.
        if sum(resident.values()) > ALL_MEMORY_BYTES:
            shares = (_bytes(f"{thread}/smaps_rollup", _SHARE) for thread in threads)
            if sum(shares) > ALL_MEMORY_BYTES:
                return f"{ALL_MEMORY_BYTES >> 20:,} MiB of memory"
        return None

    def room(self) -> float:
        """Its folders are its own, so only it can fill them."""
        return 1

    def keep_pace(self, seconds: float) -> None:
        if must_give_way(seconds):
            with suppress(OSError):
                self._control.send(b"!", socket.MSG_DONTWAIT)


def _bytes(file: str, fields: re.Pattern[bytes]) -> int:
    try:
        return sum(map(int, fields.findall(Path(file).read_bytes()))) << 10
    except PermissionError:  # it runs a program that it has made unreadable
        return _bytes(f"{os.path.dirname(file)}/status", _RESIDENT) if fields is _SHARE else 0
    except OSError:
        return 0
