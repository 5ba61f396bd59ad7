"""Simulate hedged reads across replicas.

`race(latencies, delay, max_sent=3)` sends a read to replica 0 at time 0, and to each
next replica `delay` later, unless an answer has arrived by that moment or `max_sent`
have been sent. A latency of None never answers. The result is `(winning index, answer
time, reads sent)`; the earlier replica wins a tie. No replicas, a negative delay or a
`max_sent` below 1 raises ValueError, and no answer raises TimeoutError.

`report(trials, delay)` races each list of latencies with the default limit. It returns
a dict with the number of "timeouts" and, over the answered trials only, the "extra"
reads beyond the first and the "slowest" answer time (None if there is none).

>>> race([100, 20, 20], 30)
>>> race([10, 5], 30)
>>> report([[100, 20], [10, 5], [None]], 30)
>>> race([30, 1], 30), race([31, 1], 30)
>>> race([None, None, 4, 1], 10), race([9, 3], 0, 1)
>>> race([None, None, None, 1], 10)
>>> race([9, 3, 5], 0), race([0, 0], 0)
>>> report([], 5), report([[None], [90, 80, 1]], 5)
>>> race([], 5)
>>> race([1], -1)
>>> race([1], 5, 0)
"""


def race(latencies, delay, max_sent=3):
    if not latencies:
        raise ValueError("no replicas")
    if delay < 0:
        raise ValueError("delay must not be negative")
    if max_sent < 1:
        raise ValueError("at least one read must be sent")
    winner = finish = None
    sent = 0
    for index, latency in enumerate(latencies[:max_sent]):
        start = index * delay
        if finish is not None and finish <= start:
            break
        sent += 1
        if latency is None:
            continue
        if finish is None or start + latency < finish:
            winner, finish = index, start + latency
    if winner is None:
        raise TimeoutError("no replica answered")
    return winner, finish, sent


def report(trials, delay):
    times = []
    extra = timeouts = 0
    for latencies in trials:
        try:
            _, finish, sent = race(latencies, delay)
        except TimeoutError:
            timeouts += 1
        else:
            times.append(finish)
            extra += sent - 1
    return {"timeouts": timeouts, "extra": extra, "slowest": max(times, default=None)}
