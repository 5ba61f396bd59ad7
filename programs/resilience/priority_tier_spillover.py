"""Spill traffic from a primary zone to its standbys.

`capacity(healthy, total)` is the percentage of all traffic a zone can take: 140 times
its healthy fraction, rounded down, at most 100. A zone with no hosts takes 0. A healthy
count below 0 or above the total raises ValueError.

`shares(zones)` takes `(healthy, total)` pairs in priority order and gives each zone's
percentage: as much of the remaining traffic as its capacity allows. Whatever is left at
the end goes to the zone with the highest capacity, the earliest on ties. If no zone has
any capacity, or there are none, it raises RuntimeError.

`route(zones, request_id)` gives a zone's index. The zones own consecutive runs of the
slots 0 to 99, as long as their shares, and a request's slot is its id modulo 100.

>>> shares([(5, 10), (10, 10)])
>>> capacity(1, 3), capacity(9, 10), capacity(0, 0)
>>> [route([(5, 10), (4, 4)], n) for n in (0, 69, 70, 99, 100)]
>>> shares([(1, 10), (2, 10), (2, 10)])
>>> shares([(5, 7), (3, 3)]), shares([(7, 10), (3, 3)])
>>> route([(0, 4), (1, 10), (4, 4)], 0), route([(0, 4), (1, 10), (4, 4)], 114)
>>> shares([(0, 4), (0, 0)])
>>> shares([])
>>> capacity(5, 4)
>>> capacity(-1, 4)
"""

from bisect import bisect_right
from itertools import accumulate

OVERPROVISION = 140


def capacity(healthy: int, total: int) -> int:
    if healthy < 0:
        raise ValueError("negative host count")
    if healthy > total:
        raise ValueError("more healthy hosts than hosts")
    if total == 0:
        return 0
    return min(100, OVERPROVISION * healthy // total)


def shares(zones: list[tuple[int, int]]) -> list[int]:
    capacities = [capacity(healthy, total) for healthy, total in zones]
    if not any(capacities):
        raise RuntimeError("no zone can take traffic")
    remaining = 100
    result = []
    for room in capacities:
        taken = min(room, remaining)
        result.append(taken)
        remaining -= taken
    result[capacities.index(max(capacities))] += remaining
    return result


def route(zones: list[tuple[int, int]], request_id: int) -> int:
    bounds = list(accumulate(shares(zones)))
    return bisect_right(bounds, request_id % 100)
