"""Hold push notifications overnight.

Times are whole hours since a midnight. `quiet` is None or `(start, end)` hours of the
day, start included and end excluded; it may span midnight, and equal hours mean no
quiet time. `release_at(time, quiet)` gives `time`, or the end of the quiet period it
falls in. A start or end outside 0 to 23 raises ValueError.

`schedule(notes, quiet, per_day=2)` takes `(time, name, urgent)` tuples by time, ties in
the order given, and returns sorted `(send time, name)` pairs. Urgent notes go at once
and use no quota. Others go at their release time, but are dropped if that is more than
8 hours late or if `per_day` of them are already due on that calendar day.

>>> release_at(23, (22, 7)), release_at(30, (22, 7)), release_at(12, (22, 7))
>>> schedule([(23, "sale", False), (24, "fraud", True), (9, "tip", False)], (22, 7))
>>> schedule([(3, "c", False), (3, "b", False), (3, "a", False)], None)
>>> [release_at(t, (13, 15)) for t in (12, 13, 14, 15, 37)]
>>> release_at(5, (5, 5)), release_at(5, None), release_at(23, (23, 0))
>>> schedule([(22, "a", False), (23, "b", False)], (22, 7))
>>> schedule([(9, "a", False), (23, "b", False), (32, "c", False)], (22, 7), 1)
>>> schedule([(1, "a", True), (23, "b", False), (24, "c", False)], None, 1)
>>> release_at(1, (24, 7))
>>> release_at(1, (3, -1))
"""

from collections import Counter

MAX_DELAY = 8


def release_at(time, quiet):
    if quiet is None:
        return time
    if min(quiet) < 0:
        raise ValueError("hours start at 0")
    if max(quiet) > 23:
        raise ValueError("hours end at 23")
    start, end = quiet
    length = (end - start) % 24
    into = (time - start) % 24
    if into >= length:
        return time
    return time + length - into


def schedule(notes, quiet, per_day=2):
    due = Counter()
    planned = []
    for time, name, urgent in sorted(notes, key=lambda note: note[0]):
        if urgent:
            planned.append((time, name))
            continue
        send_at = release_at(time, quiet)
        day = send_at // 24
        if send_at - time > MAX_DELAY or due[day] >= per_day:
            continue
        due[day] += 1
        planned.append((send_at, name))
    return sorted(planned)
