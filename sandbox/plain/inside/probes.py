"""Carries what a run's other processes add to `__probes__` to the one that runs the tests.

They append to a file at once, since they may be killed. Its first bytes count the times that it
was read, so that a process which serves many tests tells of a probe again for each.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mmap import mmap

_COUNT_BYTES = 8
_open, _read, _write, _close = os.open, os.read, os.write, os.close  # tests replace them


class Shared:
    def __init__(self, path: str) -> None:
        self._path, self._read_at = path, b""
        self.told: set[int] = set()
        self._count: mmap | None = None

    def add(self, probe: int) -> None:
        try:
            if self._count is None:
                self._count = _count_in(self._path)
            if self._count[:] != self._read_at:
                self._read_at, self.told = self._count[:], set()
            if probe not in self.told:
                self.told.add(probe)
                fd = _open(self._path, os.O_WRONLY | os.O_APPEND)
                _write(fd, b"%d\n" % probe)
                _close(fd)
        except (OSError, ImportError):  # no test is being run yet, or Python is shutting down
            self.told.add(probe)


class Reader:
    def __init__(self, path: str) -> None:
        with open(path, "wb") as file:
            file.write(bytes(_COUNT_BYTES))
        self._count, self._times = _count_in(path), 0
        self._fd, self._rest = _open(path, os.O_RDONLY), b""
        _read(self._fd, _COUNT_BYTES)

    def news(self) -> list[int]:
        self._times += 1
        self._count[:] = self._times.to_bytes(_COUNT_BYTES, "big")
        while more := _read(self._fd, 1 << 16):
            self._rest += more
        *lines, self._rest = self._rest.split(b"\n")
        return [*map(int, lines)]


def _count_in(path: str) -> mmap:
    from mmap import mmap

    fd = _open(path, os.O_RDWR)
    try:
        return mmap(fd, _COUNT_BYTES)
    finally:
        _close(fd)
