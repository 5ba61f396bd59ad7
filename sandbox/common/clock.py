"""Times a process, leaving out what is not its doing: pauses, and waiting for a core.

Nothing tells a process that it was stopped, frozen or suspended. So the clock is read at least
once a tick, and a far longer gap between two readings is taken for a pause.
"""

import math
import os
import select
import sys
import time
from contextlib import suppress
from pathlib import Path

_TICK_SECONDS = 0.1
_SHORTEST_PAUSE_SECONDS = 0.3
# For one that is stopped or held up while we run. Without a bound, it could hold us for ever.
_MOST_STOPPED_SECONDS = 60.0
_MOST_SLOWDOWN = 30  # beyond which load is no excuse, since brief processes can compute unseen
_STOPPED, _AWAKE = {b"T", b"t"}, {b"R", b"D"}  # a thread's states; D is waiting for the disk
# gVisor reports this date as its kernel's, whatever its version.
_GVISOR_BUILD_DATE = "Sun Jan 10 15:06:54 PST 2016"


class Clock:
    """Starts when made. Use `wait_for`, or ask `is_up` after each wait of `seconds_to_wait`.

    The process may have many threads. Its CPU time counts from its birth. One thread of ours uses
    a clock.
    """

    def __init__(
        self, pid: int, cpu_seconds: float = math.inf, wall_seconds: float = math.inf
    ) -> None:
        self._pid, self._cpu_limit, self._wall_limit = pid, cpu_seconds, wall_seconds
        self.cpu_used = self.wall_used = 0.0  # as of the last reading
        self._unpaused = self._stopped = self._asleep = 0.0
        self._core_waits: dict[str, float] = {}  # by thread, since an ended thread's is gone
        self._read_at = time.monotonic()
        self._due = self._read_at + min(_TICK_SECONDS, cpu_seconds, wall_seconds)

    def seconds_to_wait(self) -> float:
        """How long the caller may block before it asks `is_up` again."""
        return max(0.0, self._due - time.monotonic())

    def seconds(self) -> float:
        """The time used so far, to within a tick. It costs no system call."""
        return self.wall_used + min(_TICK_SECONDS, time.monotonic() - self._read_at)

    def is_up(self) -> bool:
        """Whether either limit is reached. Between ticks this costs no system call."""
        now = time.monotonic()
        if now < self._due:
            return False
        self._read(now)
        left = min(self._cpu_limit - self.cpu_used, self._wall_limit - self.wall_used)
        self._due = now + min(_TICK_SECONDS, left)
        return left <= 0

    def wait_for(self, fd: int, event: int) -> bool:
        """Block until `fd` has this event of `select.poll`, or is closed. False if time is up."""
        poll = select.poll()
        poll.register(fd, event)
        while not self.is_up():
            if poll.poll(self.seconds_to_wait() * 1000 + 1):
                return True
        return False

    def _read(self, now: float) -> None:
        gap, self._read_at = now - self._read_at, now
        if gap >= _SHORTEST_PAUSE_SECONDS:
            gap = _TICK_SECONDS  # not nothing, so that time still runs out on a crawling machine
        self._count(gap)

    def _count(self, gap: float) -> None:
        threads = threads_of(f"/proc/{self._pid}")
        states = set(map(_state, threads))
        if self._stopped < _MOST_STOPPED_SECONDS and states & _STOPPED:
            self._stopped += gap
        else:
            self._unpaused += gap
            self._asleep += gap * states.isdisjoint(_AWAKE)
        self._core_waits.update(_core_waits(threads))
        # A process that has just been reaped has no clock. Off Linux, none ever has.
        unknown = self.cpu_used if sys.platform == "linux" else self._unpaused
        self.cpu_used = _cpu_seconds(self._pid, default=unknown)
        # The kernel reports a wait for a core only once it is over, and none for the disk or a
        # hypervisor. So time counts only if the process was also seen to compute or sleep.
        # Threads can wait at the same time, so the sum of their waits may be too much.
        not_waiting = max(self._unpaused - sum(self._core_waits.values()), self._asleep)
        seen = max(self.cpu_used + self._asleep, not_waiting - _MOST_STOPPED_SECONDS)
        self.wall_used = max(self.wall_used, min(not_waiting, seen))


class NamespaceClock(Clock):
    """Times all the processes of a namespace, whose first one is ours and reaps the orphans.

    Waits for a core overlap, and so can't be taken off. What counts is computing, and the time in
    which all sleep. They can stop each other, so only a stop of the first process is a pause.
    """

    def __init__(self, pid: int, cpu_seconds: float, wall_seconds: float) -> None:
        super().__init__(pid, cpu_seconds, wall_seconds)
        self._ticks_seen: dict[tuple[str, bytes], int] = {}  # by process and time of birth

    def _count(self, gap: float) -> None:
        if self._stopped < _MOST_STOPPED_SECONDS and is_stopped(self._pid):
            self._stopped += gap
            return
        ticks, states = 0, set[bytes]()
        for process in processes_in(f"/proc/{self._pid}/root/proc"):
            if status := _status(process):
                own = 0 if process.endswith("/1") else int(status[11]) + int(status[12])
                ticks += own + int(status[13]) + int(status[14])  # with those that it has reaped
                self._ticks_seen[process, status[19]] = own
                states.update(map(_state, threads_of(process)))
        # A parent that ignores SIGCHLD is never charged for its children.
        ticks = max(ticks, sum(self._ticks_seen.values()))
        self.cpu_used = max(self.cpu_used, ticks / os.sysconf("SC_CLK_TCK"))
        self._unpaused += gap
        self._asleep += gap * states.isdisjoint(_AWAKE)
        at_least = (self._unpaused - _MOST_STOPPED_SECONDS) / _MOST_SLOWDOWN
        self.wall_used = max(at_least, min(self._unpaused, self.cpu_used + self._asleep))


def is_stopped(pid: int) -> bool:
    """By a signal or a debugger."""
    return _state(f"/proc/{pid}") in _STOPPED


def load_warning(proc: Path = Path("/proc")) -> str | None:
    """What to tell the operator, if this system's clocks let load change a verdict."""
    with suppress(OSError):
        if _GVISOR_BUILD_DATE in (proc / "version").read_text():
            return (
                "This is gVisor, whose CPU clock also runs while code waits for a core. Under "
                "load, a right but slow answer can time out. Grade no more answers at once than "
                "there are free cores, or use another container runtime."
            )
    if sys.platform == "linux" and not (proc / "self/schedstat").exists():
        return (
            "This kernel has no /proc/PID/schedstat, so waiting for a core counts as time taken. "
            "Under heavy load, a right but slow answer can time out."
        )
    return None


def _cpu_seconds(pid: int, default: float) -> float:
    try:
        return time.clock_gettime(~pid << 3 | 2)  # Linux's id for that process's CPU clock
    except OSError:
        return default


def processes_in(proc: str) -> list[str]:
    """Their folders, oldest first unless the ids have wrapped around."""
    try:
        return [f"{proc}/{name}" for name in os.listdir(proc) if name.isdigit()]
    except OSError:
        return []


def threads_of(process: str) -> list[str]:
    try:
        return [f"{process}/task/{thread}" for thread in os.listdir(f"{process}/task")]
    except OSError:
        return []


def _status(thread: str) -> list[bytes]:
    """The fields of `stat` from the state on. Empty if it is gone."""
    try:
        return Path(thread, "stat").read_bytes().rpartition(b") ")[2].split()
    except OSError:
        return []


def _state(thread: str) -> bytes:
    return b"".join(_status(thread)[:1])


def _core_waits(threads: list[str]) -> dict[str, float]:
    waits = {}
    for thread in threads:
        with suppress(OSError, IndexError):
            waits[thread] = int(Path(thread, "schedstat").read_bytes().split()[1]) / 1e9
    return waits
