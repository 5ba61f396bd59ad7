"""Resolve permissions through inherited roles.

`roles` maps a name to a dict with optional lists `parents`, `allow` and `deny`.
`lineage(held, roles)` lists the held roles and all their ancestors once each, breadth
first, in listed order. Cycles are harmless; an undefined role raises KeyError. `held`
is left unchanged.

`covers(pattern, action)` is True for an identical string, for "*", and for a pattern
ending in ".*" when the action starts with everything before the star. An empty action
is never covered.

`decide(held, action, roles)` gives `(allowed, role)`. If any role in the lineage has a
`deny` pattern covering the action, it is False with the first such role. Failing that,
it is True with the first role whose `allow` covers it, and otherwise `(False, None)`.

>>> decide(["ed"], "doc.read", {"ed": {"parents": ["v"]}, "v": {"allow": ["doc.*"]}})
>>> lineage(["a"], {"a": {"parents": ["c", "b"]}, "b": {}, "c": {"parents": ["d"]},
...     "d": {}})
>>> covers("doc.*", "doc.edit"), covers("doc.read", "doc.edit")
>>> covers("*", "x"), covers("*", ""), covers("a.b", "a.b")
>>> covers("doc.*", "docs.read"), covers("doc.*", "doc"), covers("do*", "doc")
>>> decide(["a", "b"], "pay", {"a": {"allow": ["*"]}, "b": {"deny": ["x", "pay"]}})
>>> decide(["b", "a"], "pay", {"a": {"allow": ["*"]}, "b": {"allow": ["pay"]}})
>>> decide(["a"], "pay", {"a": {"allow": ["read"]}}), decide([], "pay", {})
>>> h = ["a", "a"]; lineage(h, {"a": {"parents": ["b"]}, "b": {"parents": ["a"]}}), h
>>> lineage(["a"], {"a": {"parents": ["gone"]}})
"""

from collections import deque


def lineage(held, roles):
    queue = deque(held)
    found = []
    while queue:
        name = queue.popleft()
        if name in found:
            continue
        found.append(name)
        queue.extend(roles[name].get("parents", []))
    return found


def covers(pattern, action):
    if not action:
        return False
    if pattern == "*":
        return True
    if pattern.endswith(".*"):
        return action.startswith(pattern[:-1])
    return pattern == action


def decide(held, action, roles):
    names = lineage(held, roles)
    for effect in ("deny", "allow"):
        for name in names:
            patterns = roles[name].get(effect, [])
            if any(covers(pattern, action) for pattern in patterns):
                return effect == "allow", name
    return False, None
