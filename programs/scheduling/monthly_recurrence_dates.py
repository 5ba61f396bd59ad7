"""Expand monthly recurring events.

`nth_weekday(year, month, weekday, n)` gives the day of the month of the nth such
weekday (0 is Monday, 6 Sunday), or None if the month has too few. `n` is 1 to 5, or -1
for the last. Any other `n` or weekday raises ValueError.

`occurrences(start, rule, months, every=1, skip=())` lists ISO dates in order. It looks
at `months` consecutive months, beginning with that of the ISO date `start`, and uses
the first and each `every`-th after it. A rule `{"day": d}` means that day, or the last
day of a shorter month; otherwise the rule has `weekday` and `n`, and months without
such a day yield nothing. Dates before `start` and ISO dates in `skip` are left out.
`every` below 1 raises ValueError.

>>> nth_weekday(2024, 5, 1, 2)
>>> occurrences("2024-01-10", {"day": 31}, 4)
>>> occurrences("2024-11-01", {"weekday": 4, "n": -1}, 5, 2)
>>> nth_weekday(2024, 2, 3, 5), nth_weekday(2024, 2, 4, 5), nth_weekday(2024, 4, 0, 1)
>>> nth_weekday(2024, 3, 6, -1)
>>> nth_weekday(2024, 3, 7, 1)
>>> nth_weekday(2024, 3, -1, 1)
>>> nth_weekday(2024, 3, 1, 0)
>>> nth_weekday(2024, 3, 1, 6)
>>> occurrences("2024-03-15", {"day": 15}, 3, skip=["2024-04-15"])
>>> occurrences("2024-03-15", {"day": 14}, 2), occurrences("2024-03-15", {"day": 20}, 0)
>>> occurrences("2024-01-01", {"weekday": 0, "n": 5}, 4)
>>> occurrences("2024-01-01", {"day": 1}, 4, -1)
"""

import calendar
from datetime import date


def nth_weekday(year, month, weekday, n):
    if not 0 <= weekday <= 6:
        raise ValueError("bad weekday")
    if n != -1 and not 1 <= n <= 5:
        raise ValueError("bad ordinal")
    opens_on, length = calendar.monthrange(year, month)
    days = range(1 + (weekday - opens_on) % 7, length + 1, 7)
    if n == -1:
        return days[-1]
    if n > len(days):
        return None
    return days[n - 1]


def occurrences(start, rule, months, every=1, skip=()):
    if every < 1:
        raise ValueError("interval must be positive")
    begin = date.fromisoformat(start)
    dates = []
    for offset in range(0, months, every):
        years, index = divmod(begin.month - 1 + offset, 12)
        year, month = begin.year + years, index + 1
        if "day" in rule:
            day = min(rule["day"], calendar.monthrange(year, month)[1])
        else:
            day = nth_weekday(year, month, rule["weekday"], rule["n"])
        if day is None:
            continue
        when = date(year, month, day)
        if when >= begin and when.isoformat() not in skip:
            dates.append(when.isoformat())
    return dates
