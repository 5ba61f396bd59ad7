"""Interpret a Cache-Control header.

`directives(header)` maps the comma-separated directive names, trimmed and
lower-cased, to values; empty names are skipped and the first duplicate wins. A value
follows "=" and is trimmed of spaces and double quotes. It is an int if it is digits,
and otherwise, or if absent, None.

`lifetime(header, shared=False)` gives seconds of freshness: 0 under no-store or
no-cache, or under private in a shared cache; otherwise s-maxage (shared caches only),
else max-age, else 60. A directive whose value is None doesn't count as an age.

`state(header, age, shared=False)` is "fresh" while `age` is below the lifetime. Then
it is "stale" for a further stale-while-revalidate seconds (default 0, end exclusive),
provided the lifetime is positive and must-revalidate is absent; otherwise "expired".
A negative age raises ValueError.

>>> directives('Public, max-age="300"')
>>> lifetime("max-age=300, s-maxage=20"), lifetime("max-age=300, s-maxage=20", True)
>>> state("max-age=10", 9), state("max-age=10", 10), state("max-age=10", 0)
>>> directives("a=1,, a=2, b = 3, c=-4")
>>> lifetime("no-store, max-age=5"), lifetime("no-cache"), lifetime("max-age=0")
>>> lifetime("private"), lifetime("private", True), lifetime("max-age=x", True)
>>> [state("max-age=5, stale-while-revalidate=3", age) for age in (5, 7, 8)]
>>> state("max-age=5, must-revalidate, stale-while-revalidate=3", 6)
>>> state("private, stale-while-revalidate=3", 1, True)
>>> state("max-age=5", -1)
"""

DEFAULT_LIFETIME = 60


def directives(header):
    found = {}
    for part in header.split(","):
        name, _, raw = part.partition("=")
        name = name.strip().lower()
        raw = raw.strip(' "')
        if name and name not in found:
            found[name] = int(raw) if raw.isdecimal() else None
    return found


def lifetime(header, shared=False):
    rules = directives(header)
    if "no-store" in rules or "no-cache" in rules:
        return 0
    if shared and "private" in rules:
        return 0
    if shared and rules.get("s-maxage") is not None:
        return rules["s-maxage"]
    if rules.get("max-age") is not None:
        return rules["max-age"]
    return DEFAULT_LIFETIME


def state(header, age, shared=False):
    if age < 0:
        raise ValueError("negative age")
    fresh_for = lifetime(header, shared)
    if age < fresh_for:
        return "fresh"
    rules = directives(header)
    if fresh_for == 0 or "must-revalidate" in rules:
        return "expired"
    grace = rules.get("stale-while-revalidate") or 0
    return "stale" if age < fresh_for + grace else "expired"
