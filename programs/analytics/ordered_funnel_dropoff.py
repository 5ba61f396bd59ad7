"""Measure how far users get through a funnel.

`funnel(events, steps, window=60)` takes `(user, time, action)` events and counts the
users reaching each step. Each user's events are read by time, ties in the order given.
Their one attempt starts at their first event for the first step. Later steps must
follow in order, at most `window` after that start; other actions are ignored. Fewer
than two steps, a repeated step or a negative window raises ValueError. The events are
left unchanged.

`worst_step(counts)` gives `(index, percent)` for the step that kept the lowest
percentage, rounded down, of the step before it, the earliest on ties. Steps after a
count of 0 are not considered; with nothing to consider it gives None.

>>> funnel([(1, 0, "view"), (1, 5, "buy"), (2, 3, "view")], ["view", "buy"])
>>> worst_step([100, 60, 20, 15])
>>> funnel([(1, 0, "a"), (1, 1, "c"), (1, 2, "b"), (2, 0, "b")], ["a", "b", "c"])
>>> funnel([(1, 5, "a"), (1, 65, "b"), (2, 5, "a"), (2, 66, "b")], ["a", "b"])
>>> e = [(1, 9, "b"), (1, 2, "a"), (1, 10, "b")]; funnel(e, ["a", "b"]), e
>>> funnel([(1, 4, "b"), (1, 4, "a"), (2, 4, "a"), (2, 4, "b")], ["a", "b"], 0)
>>> funnel([(1, 0, "a"), (1, 8, "b"), (1, 12, "c")], ["a", "b", "c"], 10)
>>> worst_step([8, 4, 2]), worst_step([3, 0, 0]), worst_step([0, 0])
>>> funnel([], ["a"])
>>> funnel([], ["a", "a"])
>>> funnel([], ["a", "b"], -1)
"""

from collections import defaultdict


def _depth(trail, steps, window):
    reached = 0
    started = None
    for time, action in sorted(trail, key=lambda item: item[0]):
        if reached == len(steps):
            break
        if action != steps[reached]:
            continue
        if started is None:
            started = time
        if time - started <= window:
            reached += 1
    return reached


def funnel(events, steps, window=60):
    if len(steps) < 2:
        raise ValueError("a funnel needs two steps")
    if len(set(steps)) != len(steps):
        raise ValueError("steps must be distinct")
    if window < 0:
        raise ValueError("window must not be negative")
    trails = defaultdict(list)
    for user, time, action in events:
        trails[user].append((time, action))
    depths = [_depth(trail, steps, window) for trail in trails.values()]
    return [sum(depth > index for depth in depths) for index in range(len(steps))]


def worst_step(counts):
    rates = [
        (index, counts[index] * 100 // counts[index - 1])
        for index in range(1, len(counts))
        if counts[index - 1] > 0
    ]
    return min(rates, key=lambda rate: rate[1], default=None)
