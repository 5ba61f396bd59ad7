"""Work out who is on call. Days are integers.

`on_call(team, day, overrides=(), turn=7)` rotates through `team` from day 0, `turn`
days each, wrapping round. An override `(person, first, last)` takes over those days,
both included; where several apply, the last listed wins. An empty team, a turn below 1
or a negative day raises ValueError.

`timeline(team, first, last, overrides=(), turn=7)` covers the days `first` to `last`
inclusive as `(person, from, to)` stretches in order, also inclusive, joining
consecutive days of the same person. A backwards range gives an empty list.

`stipends(stretches, rate)` maps each person in such a timeline to their pay: `rate` a
day, doubled for each day beyond the seventh of a single stretch.

>>> on_call(["ann", "bo", "cy"], 15)
>>> timeline(["ann", "bo"], 0, 15, [("cy", 3, 4)])
>>> stipends([("ann", 0, 2), ("bo", 3, 11), ("ann", 12, 12)], 50)
>>> [on_call(["a", "b"], day) for day in (0, 6, 7, 14)]
>>> [on_call(["a"], day, [("x", 2, 4), ("y", 4, 5)]) for day in (1, 2, 4, 5, 6)]
>>> on_call([], 1)
>>> on_call(["a"], 1, turn=0)
>>> on_call(["a"], -1)
>>> timeline(["a", "b"], 2, 5, [("a", 3, 3)], 1)
>>> timeline(["a"], 4, 3), timeline(["a"], 4, 4)
>>> stipends([("a", 0, 6), ("b", 7, 14)], 10), stipends([], 10)
"""


def on_call(team, day, overrides=(), turn=7):
    if not team:
        raise ValueError("empty team")
    if turn < 1:
        raise ValueError("turn must be positive")
    if day < 0:
        raise ValueError("before the rotation began")
    for person, first, last in reversed(overrides):
        if first <= day <= last:
            return person
    return team[day // turn % len(team)]


def timeline(team, first, last, overrides=(), turn=7):
    stretches = []
    for day in range(first, last + 1):
        person = on_call(team, day, overrides, turn)
        since = day
        if stretches and stretches[-1][0] == person:
            since = stretches.pop()[1]
        stretches.append((person, since, day))
    return stretches


def stipends(stretches, rate):
    pay = {}
    for person, since, until in stretches:
        days = until - since + 1
        doubled = max(days - 7, 0)
        pay[person] = pay.get(person, 0) + (days + doubled) * rate
    return pay
