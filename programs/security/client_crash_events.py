"""Collect crash reports sent by a mobile app.

The level and message are untrusted. Each report must become one line of JSON with
exactly the fields we set, whatever it says.

`report(log, now, level, message)` appends a line with `at` (the int `now`), `level` and
`message`, in that order and the default layout of `json.dumps`, and gives True. The
message is cut to 200 characters. It gives False and appends nothing for a level other
than `warn` or `fatal`, for a blank message, or if the log has 1000 lines or more.

`messages(log, level)` lists the messages of that level, oldest first.
`latest(log)` gives the last report as a dict, or None if there is none.

>>> g = []; report(g, 5, "warn", "low memory"), g
>>> g = []; report(g, 1, "fatal", "oops"); messages(g, "fatal"), messages(g, "warn")
>>> report([], 1, "debug", "hello")
>>> report([], 1, "warn", " ")
>>> g = []; report(g, 1, "warn", "x" * 201); len(messages(g, "warn")[0])
>>> report(["{}"] * 999, 1, "warn", "slow")
>>> report(["{}"] * 1000, 1, "warn", "slow")
>>> messages([], "warn")
>>> g = []; report(g, 1, "warn", "a"); report(g, 2, "fatal", "b"); latest(g)
>>> latest([])
"""

import json


def report(log: list[str], now: int, level: str, message: str) -> bool:
    if level not in ("warn", "fatal"):
        return False
    if not message.strip():
        return False
    if len(log) >= 1000:
        return False
    text = message[:200]
    log.append(json.dumps({"at": now, "level": level, "message": text}))
    return True


def messages(log: list[str], level: str) -> list[str]:
    events = (json.loads(line) for line in log)
    return [event["message"] for event in events if event["level"] == level]


def latest(log: list[str]) -> dict | None:
    return json.loads(log[-1]) if log else None
