"""Track which bytes of a file are cached.

Ranges are `(start, end)` with the end excluded. `Extents(size)` starts empty. Both
`add` and `missing` cut `end` down to the size, and raise ValueError if `start` is
negative, `start` is not below the size, or `end` is not above `start`.

`add(start, end)` caches a range, merging ranges that overlap or touch, and returns a
copy of all cached ranges in order. `missing(start, end)` lists the uncached parts of a
range in order. `percent()` is the cached share of the file, rounded down; a file of
size 0 counts as 100.

>>> e = Extents(100); e.add(40, 50), e.add(10, 20), e.percent()
>>> e = Extents(100); e.add(10, 20); e.add(40, 50); e.missing(0, 60)
>>> e = Extents(100); e.add(10, 30); e.add(40, 60); e.add(25, 45)
>>> e = Extents(100); e.add(10, 20), e.add(20, 30), e.add(5, 10), e.add(31, 32)
>>> e = Extents(30); e.add(10, 99), e.missing(0, 99), e.percent()
>>> e = Extents(50); e.add(10, 20); e.missing(10, 20), e.missing(15, 25)
>>> e = Extents(50); e.add(10, 20); e.missing(0, 5), e.missing(30, 40)
>>> e = Extents(10); e.add(0, 5).clear(); e.percent(), Extents(0).percent()
>>> Extents(10).add(-1, 4)
>>> Extents(10).add(10, 12)
>>> Extents(10).missing(4, 4)
"""


class Extents:
    def __init__(self, size: int):
        self.size = size
        self._ranges: list[tuple[int, int]] = []

    def _clip(self, start: int, end: int) -> int:
        if start < 0:
            raise ValueError("negative offset")
        if start >= self.size:
            raise ValueError("offset past the end of the file")
        if end <= start:
            raise ValueError("empty range")
        return min(end, self.size)

    def add(self, start: int, end: int) -> list[tuple[int, int]]:
        end = self._clip(start, end)
        apart = []
        for low, high in self._ranges:
            if high < start or low > end:
                apart.append((low, high))
            else:
                start, end = min(start, low), max(end, high)
        self._ranges = sorted([*apart, (start, end)])
        return list(self._ranges)

    def missing(self, start: int, end: int) -> list[tuple[int, int]]:
        end = self._clip(start, end)
        gaps = []
        cursor = start
        for low, high in self._ranges:
            if low >= end:
                break
            if low > cursor:
                gaps.append((cursor, low))
            cursor = max(cursor, high)
        if cursor < end:
            gaps.append((cursor, end))
        return gaps

    def percent(self) -> int:
        if self.size == 0:
            return 100
        return sum(high - low for low, high in self._ranges) * 100 // self.size
