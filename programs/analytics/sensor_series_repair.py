"""Repair a series of evenly spaced sensor readings.

None marks a missing reading. `despike(values, jump)` replaces with None each reading
that is more than `jump` above both its neighbours or more than `jump` below both,
judged on the original values. The two ends, and readings next to a missing one, are
kept. A negative jump raises ValueError.

`fill(values, max_run=2)` fills each run of at most `max_run` missing readings that has
a reading on both sides, along the straight line between those two, rounding down.
`repair(values, jump)` despikes, then fills with the default run, and returns the result
with the indexes at which it differs from the input. All return new lists and leave the
input unchanged.

>>> despike([10, 11, 50, 12, 13], 5)
>>> fill([10, None, None, 20, None])
>>> repair([10, 90, 14, None, 18], 20)
>>> despike([0, 5, 0], 5), despike([0, 6, 0], 5), despike([9, 3, 8], 5)
>>> despike([0, 20, 40], 5), despike([None, 50, 1], 5), despike([1, 50, None], 5)
>>> v = [0, 9, 0, 9]; despike(v, 0), v
>>> v = [None, 9, None, None, None, 0]; fill(v), fill(v, 3), v
>>> fill([]), despike([], 1), repair([7], 1)
>>> repair([0, None, 5, 5], 1)
>>> despike([1], -1)
"""

from itertools import pairwise


def _is_spike(before, value, after, jump):
    if None in (before, value, after):
        return False
    if value - max(before, after) > jump:
        return True
    return min(before, after) - value > jump


def despike(values, jump):
    if jump < 0:
        raise ValueError("jump must not be negative")
    cleaned = list(values)
    for index in range(1, len(values) - 1):
        if _is_spike(values[index - 1], values[index], values[index + 1], jump):
            cleaned[index] = None
    return cleaned


def fill(values, max_run=2):
    filled = list(values)
    known = [index for index, value in enumerate(values) if value is not None]
    for left, right in pairwise(known):
        distance = right - left
        if distance - 1 > max_run:
            continue
        rise = values[right] - values[left]
        for offset in range(1, distance):
            filled[left + offset] = values[left] + rise * offset // distance
    return filled


def repair(values, jump):
    repaired = fill(despike(values, jump))
    changed = [i for i, (old, new) in enumerate(zip(values, repaired)) if old != new]
    return repaired, changed
