"""Decide which pipeline jobs may start.

A job's status is "pending" (also when it has none), "running", "ok", "failed" or
"skipped"; the last three are finished. `verdict(rule, upstream)` takes the statuses of
a job's dependencies and gives "run", "skip" or "wait". With no dependencies it is
"run". Rule "all_ok" skips as soon as one failed or was skipped, "any_failed" runs as
soon as one failed, and otherwise a job waits until all are finished. Then "any_failed"
skips, while "all_ok" and "always" run. Any other rule always raises ValueError.

`advance(jobs, statuses, slots=2)` takes `(rule, dependencies)` by name and returns an
updated copy of `statuses`. Pending jobs are judged once each, in name order, against
the statuses passed in. They become "skipped", or "running" as long as fewer than
`slots` jobs are running.

>>> verdict("all_ok", ["ok", "ok"]), verdict("all_ok", ["ok", "running"])
>>> advance({"build": ("all_ok", []), "test": ("all_ok", ["build"])}, {})
>>> advance({"b": ("all_ok", ["a"]), "c": ("any_failed", ["a"])}, {"a": "failed"})
>>> verdict("all_ok", ["skipped", "pending"]), verdict("any_failed", [])
>>> [verdict("any_failed", [s, "pending"]) for s in ("failed", "ok")]
>>> verdict("any_failed", ["ok", "skipped"]), verdict("always", ["failed", "ok"])
>>> s = {"x": "running"}; advance({"b": ("always", []), "a": ("always", [])}, s), s
>>> advance({"b": ("all_ok", ["a"]), "c": ("all_ok", ["b"])}, {"a": "failed"}, 0)
>>> advance({"a": ("always", []), "b": ("always", ["a"])}, {"a": "ok"}, 1)
>>> verdict("never", [])
"""

RULES = ("all_ok", "any_failed", "always")
FINISHED = ("ok", "failed", "skipped")


def verdict(rule: str, upstream: list[str]) -> str:
    if rule not in RULES:
        raise ValueError(f"unknown rule {rule!r}")
    if not upstream:
        return "run"
    if rule == "all_ok" and ("failed" in upstream or "skipped" in upstream):
        return "skip"
    if rule == "any_failed" and "failed" in upstream:
        return "run"
    if not all(status in FINISHED for status in upstream):
        return "wait"
    return "skip" if rule == "any_failed" else "run"


def advance(jobs: dict, statuses: dict[str, str], slots: int = 2) -> dict[str, str]:
    updated = dict(statuses)
    running = sum(status == "running" for status in statuses.values())
    for name in sorted(jobs):
        if statuses.get(name, "pending") != "pending":
            continue
        rule, needs = jobs[name]
        decision = verdict(rule, [statuses.get(need, "pending") for need in needs])
        if decision == "skip":
            updated[name] = "skipped"
        elif decision == "run" and running < slots:
            updated[name] = "running"
            running += 1
    return updated
