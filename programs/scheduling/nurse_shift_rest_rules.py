"""Staff a week's shifts. A shift is `(start, end)` in hours from the week's start.

`objection(assigned, shift, max_hours=40)` says why someone with the `assigned` shifts
can't take another, or gives None. A shift that doesn't end after it starts raises
ValueError. The first reason that applies wins: "too_long" over 12 hours; "overlap"
with an assigned shift (touching isn't overlapping); "rest" when under 11 hours
separate it from one before or after; "hours" when the total would exceed `max_hours`.

`fill(rota, shifts, max_hours=40)` takes a dict of name to assigned shifts. It handles
`shifts` by start, then end, giving each to the person without objection who has the
fewest hours so far, ties by name. It returns a new rota, with new shifts appended to
each person's list, and the unfilled shifts in the order handled. Arguments are left
unchanged.

>>> objection([(8, 16)], (20, 28))
>>> fill({"bo": [], "ann": []}, [(32, 40), (8, 16), (16, 22)])
>>> objection([(8, 16)], (32, 40))
>>> objection([], (0, 12)), objection([], (0, 13)), objection([], (3, 4))
>>> objection([], (5, 5))
>>> [objection([(20, 28)], s) for s in [(27, 30), (28, 30), (38, 42), (39, 42)]]
>>> [objection([(20, 28)], s) for s in [(1, 9), (2, 10), (15, 20), (15, 21)]]
>>> a = [(0, 12), (24, 36), (48, 60)]; objection(a, (72, 76)), objection(a, (72, 77))
>>> fill({"ann": [(0, 8)], "bo": [(0, 4)]}, [(30, 36), (50, 58)], 12)
>>> r = {"ann": []}; s = [(9, 12), (1, 5)]; fill(r, s), r, s
>>> fill({}, [(1, 2)])
"""

MAX_SHIFT = 12
MIN_REST = 11


def _hours(shifts):
    return sum(end - start for start, end in shifts)


def objection(assigned, shift, max_hours=40):
    start, end = shift
    if end <= start:
        raise ValueError("empty shift")
    if end - start > MAX_SHIFT:
        return "too_long"
    gaps = [max(start - finish, begin - end) for begin, finish in assigned]
    if any(gap < 0 for gap in gaps):
        return "overlap"
    if any(gap < MIN_REST for gap in gaps):
        return "rest"
    if _hours(assigned) + end - start > max_hours:
        return "hours"
    return None


def fill(rota, shifts, max_hours=40):
    result = {name: list(assigned) for name, assigned in rota.items()}
    unfilled = []
    for shift in sorted(shifts):
        able = [
            (_hours(assigned), name)
            for name, assigned in result.items()
            if objection(assigned, shift, max_hours) is None
        ]
        if able:
            _, chosen = min(able)
            result[chosen].append(shift)
        else:
            unfilled.append(shift)
    return result, unfilled
