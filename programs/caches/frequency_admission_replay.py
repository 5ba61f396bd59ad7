"""Replay a request trace through a frequency-based cache.

`replay(trace, slots, period=8)` returns `(hits, resident keys sorted)`. Every request
first raises its key's count, resident or not. A request for a resident key is a hit.
On a miss the key takes a free slot if there is one. Otherwise it replaces the
resident with the lowest count (ties: the smallest key), but only if its own count is
strictly higher. After every `period` requests all counts are halved, rounding down.
Negative `slots` or a `period` below 1 raises ValueError. With no slots nothing is
ever cached.

`smallest_size(trace, percent)` gives the fewest slots, from 0 to the number of
distinct keys, whose hits with the default period are at least `percent` percent of
the requests, or None if no size reaches that.

>>> replay("abacab", 2)
>>> replay("aabbbab", 1)
>>> smallest_size("abababcabc", 50)
>>> replay("bacc", 2)
>>> replay("aaabbb", 1, 3), replay("aaabbb", 1, 1)
>>> replay("aaaaaaaabbbbbb", 1)
>>> replay("aa", 0), replay("", 3)
>>> replay("ab", -1)
>>> replay("ab", 1, 0)
>>> smallest_size("abab", 50), smallest_size("abab", 51), smallest_size("ab", 0)
"""

from collections import Counter


def replay(trace, slots, period=8):
    if slots < 0:
        raise ValueError("slots must not be negative")
    if period < 1:
        raise ValueError("period must be positive")
    if slots == 0:
        return 0, []
    counts = Counter()
    resident = set()
    hits = 0
    for number, key in enumerate(trace, start=1):
        counts[key] += 1
        if key in resident:
            hits += 1
        elif len(resident) < slots:
            resident.add(key)
        else:
            victim = min(resident, key=lambda k: (counts[k], k))
            if counts[key] > counts[victim]:
                resident.remove(victim)
                resident.add(key)
        if number % period == 0:
            counts = Counter({k: count // 2 for k, count in counts.items()})
    return hits, sorted(resident)


def smallest_size(trace, percent):
    for slots in range(len(set(trace)) + 1):
        hits, _ = replay(trace, slots)
        if hits * 100 >= percent * len(trace):
            return slots
    return None
