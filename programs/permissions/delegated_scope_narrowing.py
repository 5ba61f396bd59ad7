"""Derive narrower access grants from broader ones.

A scope string has whitespace-separated `resource:level` items, the levels ascending
"read", "write", "admin". `parse(text)` maps each resource to its highest level's rank,
0 to 2. An item without a resource or a known level after its first colon raises
ValueError.

`narrow(held, wanted)` gives a scope string of the resources in both, each at the lower
level, sorted by resource and joined by single spaces.

`delegate(parent, wanted, now, ttl=60)` takes a grant with `scope`, `expires` and an
optional `depth` (default 0). It returns a new grant with the narrowed scope, a depth
one greater, and an expiry `ttl` after `now` but no later than the parent's. A `ttl`
below 1 raises ValueError. After that, PermissionError is raised at or after the
parent's expiry, for a parent of depth 2 or more, or if the narrowed scope is empty.

>>> parse("repo:write wiki:read repo:read")
>>> narrow("wiki:read repo:admin", "wiki:write repo:write ci:read")
>>> delegate({"scope": "repo:write", "expires": 500}, "repo:read", 100)
>>> parse(""), parse("a:read  a:admin"), narrow("a:read", "b:read")
>>> parse(":read")
>>> parse("repo:own")
>>> delegate({"scope": "a:read", "expires": 120, "depth": 1}, "a:admin", 119)
>>> delegate({"scope": "a:read", "expires": 120}, "a:read", 120)
>>> delegate({"scope": "a:read", "expires": 120, "depth": 2}, "a:read", 5)
>>> delegate({"scope": "a:read", "expires": 120}, "b:read", 5)
>>> delegate({"scope": "a:read", "expires": 120}, "a:read", 5, 0)
>>> p = {"scope": "a:write", "expires": 120}; delegate(p, "a:read", 5, 1), p
"""

LEVELS = ("read", "write", "admin")
MAX_DEPTH = 2


def parse(text: str) -> dict[str, int]:
    ranks: dict[str, int] = {}
    for item in text.split():
        resource, _, level = item.partition(":")
        if not resource or level not in LEVELS:
            raise ValueError(f"bad scope {item}")
        ranks[resource] = max(ranks.get(resource, 0), LEVELS.index(level))
    return ranks


def narrow(held: str, wanted: str) -> str:
    have, want = parse(held), parse(wanted)
    return " ".join(
        f"{resource}:{LEVELS[min(have[resource], want[resource])]}"
        for resource in sorted(want)
        if resource in have
    )


def delegate(parent: dict, wanted: str, now: int, ttl: int = 60) -> dict:
    if ttl < 1:
        raise ValueError("ttl must be positive")
    if now >= parent["expires"]:
        raise PermissionError("grant has expired")
    if (depth := parent.get("depth", 0)) >= MAX_DEPTH:
        raise PermissionError("delegated too many times")
    scope = narrow(parent["scope"], wanted)
    if not scope:
        raise PermissionError("nothing to delegate")
    expires = min(now + ttl, parent["expires"])
    return {"scope": scope, "expires": expires, "depth": depth + 1}
