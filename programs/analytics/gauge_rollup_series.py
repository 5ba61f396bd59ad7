"""Downsample gauge readings for a chart.

`rollup(points, width)` groups `(time, value)` points into buckets that start at
multiples of `width`, ignoring None values. It maps each bucket's start to `(count, sum,
min, max)`. A width below 1 raises ValueError.

`series(points, width, start, end, stat="mean")` lists `(bucket start, figure)` for
every bucket that overlaps the range from `start` up to but excluding `end`. Figures
cover whole buckets. The statistic is "mean" (rounded down), "sum" or "spread" (max
minus min). An empty bucket has a sum of 0 and None for the others. Another statistic, a
width below 1, an `end` not after `start`, or more than 6 buckets raises ValueError.

>>> rollup([(1, 4), (8, 7), (12, 5)], 10)
>>> series([(1, 4), (8, 7), (25, 5)], 10, 0, 30)
>>> series([(1, 9), (8, 2), (4, 5), (12, 5)], 10, 0, 30, "spread")
>>> series([(1, 4), (9, 7), (20, 5)], 10, 5, 20, "sum")
>>> rollup([(9, 0), (10, None), (20, -3)], 10), rollup([], 1)
>>> series([(0, 3)], 1, 0, 6, "sum")
>>> series([], 10, 0, 61)
>>> series([], 10, 5, 5)
>>> series([], 10, 0, 10, "median")
>>> series([], 0, 0, 10)
"""

MAX_BUCKETS = 6


def rollup(points, width):
    if width < 1:
        raise ValueError("width must be positive")
    buckets = {}
    for time, value in points:
        if value is None:
            continue
        key = time - time % width
        count, total, low, high = buckets.get(key, (0, 0, value, value))
        buckets[key] = (count + 1, total + value, min(low, value), max(high, value))
    return buckets


def _figure(bucket, stat):
    if bucket is None:
        return 0 if stat == "sum" else None
    count, total, low, high = bucket
    if stat == "sum":
        return total
    if stat == "spread":
        return high - low
    return total // count


def series(points, width, start, end, stat="mean"):
    if stat not in ("mean", "sum", "spread"):
        raise ValueError(f"unknown statistic {stat!r}")
    if end <= start:
        raise ValueError("the range is empty")
    buckets = rollup(points, width)
    keys = range(start - start % width, end, width)
    if len(keys) > MAX_BUCKETS:
        raise ValueError("too many buckets")
    return [(key, _figure(buckets.get(key), stat)) for key in keys]
