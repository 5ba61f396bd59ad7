"""Evaluate two-field cron rules, "MINUTE HOUR", that repeat daily.

`expand(field, low, high)` gives the ascending distinct values of a comma-separated
field. Each part is `*` (low to high), `a-b` (inclusive) or a single number, optionally
followed by `/step`, which keeps every step-th value from the part's first. A single
number with a step runs on to `high`. A step below 1, a backwards range, a bound
outside `low` to `high` or a malformed number raises ValueError.

`next_runs(rule, now, count=1)` lists the next `count` firing times strictly after
`now`. Times are minutes since midnight of day 0, so they pass 1440 on later days.
Minutes run from 0 to 59 and hours from 0 to 23. A rule without exactly two
whitespace-separated fields raises ValueError. A count below 1 gives an empty list.

>>> expand("1-5,10,3", 0, 59)
>>> next_runs("*/20 9", 550, 3)
>>> expand("*/6", 0, 23), expand("10-20/5", 0, 59)
>>> expand("50/3", 0, 59), expand("4-4/1", 0, 9), expand("0,9", 0, 9)
>>> expand("*/0", 0, 9)
>>> expand("5-4", 0, 9)
>>> expand("0-3", 1, 9)
>>> next_runs("0 24", 0)
>>> next_runs("60 1", 0)
>>> expand("3-", 0, 9)
>>> next_runs("0 0", 1440), next_runs("59 23", 1438, 2), next_runs("* *", 5, 0)
>>> next_runs("0 0 1", 0)
"""

DAY = 1440


def _checked_range(first, last, step, low, high):
    if step < 1:
        raise ValueError("bad step")
    if first > last:
        raise ValueError("backwards range")
    if first < low or last > high:
        raise ValueError("out of range")
    return range(first, last + 1, step)


def _part_values(part, low, high):
    span, slash, stride = part.partition("/")
    step = int(stride) if slash else 1
    if span == "*":
        first, last = low, high
    elif "-" in span:
        first, last = map(int, span.split("-"))
    else:
        first = int(span)
        last = high if slash else first
    return _checked_range(first, last, step, low, high)


def expand(field, low, high):
    values = set()
    for part in field.split(","):
        values.update(_part_values(part, low, high))
    return sorted(values)


def next_runs(rule, now, count=1):
    minute_field, hour_field = rule.split()
    minutes = expand(minute_field, 0, 59)
    times = [h * 60 + m for h in expand(hour_field, 0, 23) for m in minutes]
    midnight = now - now % DAY
    runs = []
    while len(runs) < count:
        runs.extend(midnight + time for time in times if midnight + time > now)
        midnight += DAY
    return runs[:count]
