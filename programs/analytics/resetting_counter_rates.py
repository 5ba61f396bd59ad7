"""Compute rates from counters that restart at zero.

Samples are `(second, value)` pairs. `increases(samples, max_gap=120)` lists `(seconds,
growth)` for each consecutive pair. A drop in value is a restart, so the growth is the
new value itself. Pairs more than `max_gap` seconds apart are left out. A negative
value, or times that do not strictly increase, raise ValueError.

`per_minute(samples, start, end)` uses only the samples from `start` to `end` inclusive.
It gives the total growth per minute of the time covered by their pairs, with the
default gap, rounded down, or None if no pair is left. An `end` before `start` raises
ValueError. `restarts(samples)` lists the times of the samples that show a drop.

>>> increases([(0, 10), (30, 25), (60, 4)])
>>> per_minute([(0, 10), (30, 25), (70, 45)], 0, 100)
>>> restarts([(0, 10), (30, 3), (60, 3), (90, 0)])
>>> increases([(0, 0), (120, 5), (241, 9), (242, 9)])
>>> per_minute([(0, 0), (10, 50), (40, 60), (41, 99)], 10, 40)
>>> per_minute([(0, 0), (60, 6), (500, 90)], 0, 500)
>>> per_minute([(5, 1)], 5, 5), increases([]), increases([(0, 1), (9, 2)], 8)
>>> per_minute([], 6, 5)
>>> increases([(3, 1), (3, 2)])
>>> increases([(3, -1)])
"""

from itertools import pairwise


def increases(samples, max_gap=120):
    if any(value < 0 for _, value in samples):
        raise ValueError("counters cannot be negative")
    steps = []
    for (before, old), (after, new) in pairwise(samples):
        elapsed = after - before
        if elapsed <= 0:
            raise ValueError("samples are out of order")
        if elapsed > max_gap:
            continue
        steps.append((elapsed, new if new < old else new - old))
    return steps


def per_minute(samples, start, end):
    if end < start:
        raise ValueError("the range is reversed")
    steps = increases([sample for sample in samples if start <= sample[0] <= end])
    if not steps:
        return None
    seconds = sum(elapsed for elapsed, _ in steps)
    growth = sum(amount for _, amount in steps)
    return growth * 60 // seconds


def restarts(samples):
    return [time for (_, old), (time, new) in pairwise(samples) if new < old]
