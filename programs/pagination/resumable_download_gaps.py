"""Track which parts of a download have arrived.

`Download(size)` starts with nothing; a negative size raises ValueError.
`receive(start, length)` records `length` bytes from offset `start` and returns how many
were new. A negative start or a length below 1 raises ValueError; then bytes beyond the
end raise IndexError.

`gaps()` lists the maximal missing stretches in order as (start, end), end exclusive.
`percent()` is the share received, rounded down, and 100 for an empty file.

`requests(chunk=4, limit=3)` returns the first `limit` Range headers needed, as
"bytes=first-last" with `last` inclusive. Each gap is cut from its start into pieces of
`chunk` bytes, the final one possibly shorter. A chunk below 1 or a negative limit
raises ValueError.

>>> d = Download(10); d.receive(2, 3), d.gaps(), d.percent()
>>> d = Download(12); d.receive(5, 2); d.requests()
>>> d = Download(9); d.receive(0, 4), d.receive(2, 4), d.receive(1, 1), d.percent()
>>> d = Download(9); d.receive(1, 1); d.receive(5, 1); d.receive(0, 8), d.gaps()
>>> d = Download(3); d.receive(0, 3), d.gaps(), d.requests()
>>> Download(0).percent(), Download(0).gaps()
>>> Download(2).requests(1, 5), Download(2).requests(1, 0)
>>> Download(5).receive(3, 3)
>>> Download(5).receive(-1, 2)
>>> Download(5).receive(1, 0)
>>> Download(5).requests(0)
>>> Download(5).requests(2, -1)
>>> d = Download(9); d.gaps().clear(); d.gaps()
>>> Download(-1)
"""


class Download:
    def __init__(self, size):
        if size < 0:
            raise ValueError("negative size")
        self.size = size
        self._gaps = [(0, size)] if size else []

    def receive(self, start, length):
        if start < 0:
            raise ValueError("negative start")
        if length < 1:
            raise ValueError("length must be positive")
        end = start + length
        if end > self.size:
            raise IndexError("bytes beyond the end of the file")
        fresh = 0
        remaining = []
        for low, high in self._gaps:
            fresh += max(0, min(high, end) - max(low, start))
            if low < start:
                remaining.append((low, min(high, start)))
            if high > end:
                remaining.append((max(low, end), high))
        self._gaps = remaining
        return fresh

    def gaps(self):
        return list(self._gaps)

    def percent(self):
        if self.size == 0:
            return 100
        missing = sum(high - low for low, high in self._gaps)
        return (self.size - missing) * 100 // self.size

    def requests(self, chunk=4, limit=3):
        if chunk < 1 or limit < 0:
            raise ValueError("bad chunk or limit")
        headers = [
            f"bytes={first}-{min(first + chunk, high) - 1}"
            for low, high in self._gaps
            for first in range(low, high, chunk)
        ]
        return headers[:limit]
