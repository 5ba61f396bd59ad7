"""Decide how to answer from a cached report.

An entry has a `stored` time, a `ttl` and optionally a `grace` (default 0).
`choose(entry, now, origin_up=True)` gives "fresh" while the age is below the ttl, then
"stale" while it is below ttl plus grace. After that, or if the entry is None, it gives
"fetch" when the origin is up. With the origin down it gives "fallback" if there is an
entry at most 3 ttls old, otherwise "error". A negative age raises ValueError.

`refresh_order(entries, now, limit)` takes entries by key and lists up to `limit` keys
worth refreshing: those at least 80 percent through their ttl and with at least 2
`hits` (default 0). Most hits come first, then the earliest end of ttl, then key. A
limit below 1 gives an empty list.

>>> e = {"stored": 100, "ttl": 60, "grace": 30}; choose(e, 120), choose(e, 170)
>>> choose({"stored": 0, "ttl": 60}, 100, False)
>>> refresh_order({"a": {"stored": 0, "ttl": 10, "hits": 2},
...     "b": {"stored": 1, "ttl": 10, "hits": 5}}, 9, 3)
>>> e = {"stored": 5, "ttl": 10, "grace": 4}; [choose(e, t) for t in (5, 15, 18, 19)]
>>> e = {"stored": 0, "ttl": 10}; choose(e, 10), [choose(e, t, False) for t in (30, 31)]
>>> choose(None, 5), choose(None, 5, False)
>>> choose({"stored": 6, "ttl": 10}, 5)
>>> e = {"a": {"stored": 0, "ttl": 100, "hits": 2}}; refresh_order(e, 79, 1)
>>> refresh_order({"a": {"stored": 0, "ttl": 5, "hits": 1},
...     "b": {"stored": 0, "ttl": 5}}, 9, 2)
>>> e = {"a": {"stored": 0, "ttl": 9, "hits": 3}, "b": {"stored": 2, "ttl": 5,
...     "hits": 3}}; refresh_order(e, 20, 1), refresh_order(e, 20, -1)
"""

FALLBACK_TTLS = 3
REFRESH_PERCENT = 80
MIN_HITS = 2


def choose(entry, now, origin_up=True):
    if entry is None:
        return "fetch" if origin_up else "error"
    if now < entry["stored"]:
        raise ValueError("entry was stored in the future")
    if now < entry["stored"] + entry["ttl"]:
        return "fresh"
    age = now - entry["stored"]
    if age < entry["ttl"] + entry.get("grace", 0):
        return "stale"
    if origin_up:
        return "fetch"
    return "fallback" if age <= FALLBACK_TTLS * entry["ttl"] else "error"


def refresh_order(entries, now, limit):
    if limit < 1:
        return []
    candidates = []
    for key, entry in entries.items():
        hits = entry.get("hits", 0)
        age = now - entry["stored"]
        if hits >= MIN_HITS and age * 100 >= entry["ttl"] * REFRESH_PERCENT:
            candidates.append((-hits, entry["stored"] + entry["ttl"], key))
    candidates.sort()
    return [key for _, _, key in candidates[:limit]]
