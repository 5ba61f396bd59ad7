"""Estimate latency percentiles from a histogram.

`Histogram(bounds)` keeps its own sorted, distinct bounds; none at all raises
ValueError. `add(value, times=1)` counts a value in the first bucket whose bound is at
least the value, or in a final overflow bucket, and returns the bucket's index. A
negative value or `times` below 1 raises ValueError. `counts()` gives a copy of the
bucket counts.

`percentile(p)` raises ValueError unless p is 1 to 100, and gives None without data. The
target rank is p percent of the total, rounded up. If it is the k-th of n values in its
bucket, the result is k/n of the way from the previous bound (0 for the first bucket) to
the bucket's own, rounded down. In the overflow bucket it is the last bound.

>>> h = Histogram([10, 50]); h.add(4), h.add(30, 3), h.add(70), h.counts()
>>> h = Histogram([10, 50]); h.add(4); h.add(30, 3); h.percentile(50)
>>> h = Histogram([10]); h.add(4, 3); h.percentile(1), h.percentile(34)
>>> h = Histogram([50, 10, 10]); [h.add(v) for v in (0, 10, 11, 50, 51)], h.counts()
>>> h = Histogram([10, 50]); h.add(5); h.add(99); h.percentile(50), h.percentile(100)
>>> h = Histogram([10]); h.counts().append(7); h.counts(), h.percentile(50)
>>> Histogram([10]).percentile(0)
>>> Histogram([10]).percentile(101)
>>> Histogram([10]).add(-1)
>>> Histogram([10]).add(1, 0)
>>> Histogram([]).counts()
"""

from bisect import bisect_left


class Histogram:
    def __init__(self, bounds: list[int]):
        if not bounds:
            raise ValueError("at least one bound is needed")
        self._bounds = sorted(set(bounds))
        self._counts = [0] * (len(self._bounds) + 1)

    def add(self, value: int, times: int = 1) -> int:
        if value < 0 or times < 1:
            raise ValueError("invalid observation")
        index = bisect_left(self._bounds, value)
        self._counts[index] += times
        return index

    def counts(self) -> list[int]:
        return self._counts.copy()

    def percentile(self, p: int) -> int | None:
        if p < 1:
            raise ValueError("percentile is too low")
        if p > 100:
            raise ValueError("percentile is too high")
        if not any(self._counts):
            return None
        rank = (sum(self._counts) * p + 99) // 100
        lower = 0
        for upper, count in zip(self._bounds, self._counts):
            if rank <= count:
                return lower + (upper - lower) * rank // count
            rank -= count
            lower = upper
        return self._bounds[-1]
