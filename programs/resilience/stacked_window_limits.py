"""Apply several sliding-window limits at once.

A rule `(limit, window)` allows `limit` requests in any `window` seconds; a request
stops counting once it is `window` seconds old. `wait_for(history, rules, now)` takes
the ascending times of accepted requests, none after `now`, and gives the seconds until
every rule has room for one more: 0 if there is room now or there are no rules. A limit
or window below 1 raises ValueError.

`screen(requests, rules, exempt=())` goes through `(client, time)` pairs in time order,
ties in the order given, and lists the refused ones as `(client, time, wait)`. Clients
are limited separately, refused requests do not count, and clients in `exempt` are never
checked. Arguments are left unchanged.

>>> wait_for([1, 4, 8], [(2, 10)], 9)
>>> screen([("a", 0), ("a", 1), ("b", 1), ("a", 2)], [(2, 10)])
>>> wait_for([0, 20, 40], [(1, 5), (3, 60)], 42)
>>> wait_for([3], [(1, 10)], 12), wait_for([3], [(1, 10)], 13)
>>> wait_for([], [(1, 1)], 5), wait_for([5], [], 5), wait_for([1], [(1, 2)], 9)
>>> wait_for([0, 9], [(1, 8), (2, 12)], 10)
>>> screen([("a", 0), ("a", 4), ("a", 5)], [(1, 5)])
>>> r = [("b", 3), ("a", 3), ("a", 1), ("b", 0)]; screen(r, [(1, 5)]), r
>>> screen([("ops", 0), ("ops", 0), ("a", 1), ("a", 1)], [(1, 5)], ["ops"])
>>> wait_for([], [(0, 5)], 1)
>>> wait_for([], [(5, 0)], 1)
"""

from collections import defaultdict


def _rule_wait(history, limit, window, now):
    if limit < 1:
        raise ValueError("limit must be positive")
    if window < 1:
        raise ValueError("window must be positive")
    if len(history) < limit:
        return 0
    return max(0, history[-limit] + window - now)


def wait_for(history, rules, now):
    waits = [_rule_wait(history, limit, window, now) for limit, window in rules]
    return max(waits, default=0)


def screen(requests, rules, exempt=()):
    accepted = defaultdict(list)
    refused = []
    for client, time in sorted(requests, key=lambda request: request[1]):
        if client in exempt:
            continue
        wait = wait_for(accepted[client], rules, time)
        if wait:
            refused.append((client, time, wait))
        else:
            accepted[client].append(time)
    return refused
