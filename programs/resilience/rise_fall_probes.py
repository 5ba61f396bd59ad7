"""Turn probe results into health states.

A probe is a latency in milliseconds, or None for no answer. It passes if it is at most
500. `transitions(probes, rise=2, fall=3)` starts from "down", goes "up" after `rise`
passes in a row and "down" after `fall` failures in a row. It lists each change as
`(index of the deciding probe, new state)`. A `rise` or `fall` below 1 raises
ValueError.

`overall(states, critical=())` sums up a dict of component states. With no components it
is "unknown". It is "down" if a critical component is missing or not "up", or if fewer
than half of all components are "up". Otherwise it is "degraded" if any is not "up", and
else "up".

>>> transitions([20, 30, None, 900, None, 40])
>>> overall({"db": "up", "mail": "down", "web": "up"}, ["db"])
>>> transitions([20, None, 20, 20, None, None, 20, None])
>>> transitions([500, 501, 0], 1, 1)
>>> transitions([]), overall({}, ["db"])
>>> overall({"a": "up", "b": "down"}), overall({"a": "up"})
>>> overall({"a": "up", "b": "down", "c": "down"})
>>> overall({"a": "up", "b": "down"}, ["b"]), overall({"a": "up"}, ["z"])
>>> transitions([1], 0)
>>> transitions([1], 1, 0)
"""

TIMEOUT_MS = 500


def transitions(probes, rise=2, fall=3):
    if rise < 1 or fall < 1:
        raise ValueError("rise and fall must be positive")
    healthy = False
    streak = 0
    changes = []
    for index, latency in enumerate(probes):
        passed = latency is not None and latency <= TIMEOUT_MS
        if passed == healthy:
            streak = 0
            continue
        streak += 1
        if streak >= (fall if healthy else rise):
            healthy = passed
            streak = 0
            changes.append((index, "up" if healthy else "down"))
    return changes


def overall(states, critical=()):
    if not states:
        return "unknown"
    if any(states.get(name) != "up" for name in critical):
        return "down"
    if list(states.values()).count("up") * 2 < len(states):
        return "down"
    return "up" if all(state == "up" for state in states.values()) else "degraded"
