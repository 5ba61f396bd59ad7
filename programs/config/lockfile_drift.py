"""Inspect a dependency lockfile.

A lock maps each package to a dict with a `version` list such as [1, 2] and an optional
`needs` list of packages.

`prune(lock, roots)` returns (unused, missing), both sorted and without repeats: the
locked packages not reachable from the roots through `needs`, and the reachable names,
roots included, that aren't locked. Cycles are allowed, and `roots` is left unchanged.

`drift(old, new)` compares two locks and returns (package, change) pairs in name order.
The change is "added", "removed", "downgrade" if the version list is lower, "major" if
it is higher and its first number differs, or else "upgrade". Packages whose version is
the same are left out.

>>> drift({"a": {"version": [1, 2]}}, {"a": {"version": [1, 10]}})
>>> prune({"a": {"needs": ["b"]}, "b": {}, "c": {}}, ["a"])
>>> drift({"z": {"version": [1]}}, {"b": {"version": [1]}})
>>> drift({"a": {"version": [1, 9]}}, {"a": {"version": [2, 0]}})
>>> drift({"a": {"version": [2, 0]}}, {"a": {"version": [1, 9]}})
>>> drift({"a": {"version": [1]}}, {"a": {"version": [1], "needs": ["b"]}})
>>> prune({"a": {"needs": ["b", "x"]}, "b": {"needs": ["a", "x"]}}, ["y", "a"])
>>> prune({"b": {"needs": ["x"]}, "a": {}}, [])
>>> roots = ["a", "b", "b"]; prune({"a": {}, "b": {}}, roots), roots
>>> drift({}, {})
"""


def prune(lock: dict, roots: list[str]) -> tuple[list[str], list[str]]:
    reached = set()
    stack = list(roots)
    while stack:
        name = stack.pop()
        if name in reached:
            continue
        reached.add(name)
        if name in lock:
            stack.extend(lock[name].get("needs", []))
    return sorted(lock.keys() - reached), sorted(reached - lock.keys())


def _change(before: dict | None, after: dict | None) -> str | None:
    if before is None:
        return "added"
    if after is None:
        return "removed"
    was, now = before["version"], after["version"]
    if now == was:
        return None
    if now < was:
        return "downgrade"
    return "major" if now[0] != was[0] else "upgrade"


def drift(old: dict, new: dict) -> list[tuple[str, str]]:
    changes = []
    for name in sorted(old.keys() | new.keys()):
        change = _change(old.get(name), new.get(name))
        if change:
            changes.append((name, change))
    return changes
