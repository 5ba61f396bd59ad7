"""Evaluate feature flags for app users.

A user has an integer `id`, and optionally a `country` and a dotted numeric `version`
(default "0"). `at_least(version, minimum)` compares versions part by part as numbers,
missing parts counting as 0.

`evaluate(flag, user)` returns `(on, reason)`. All flag keys are optional, and the
first rule that applies decides: a true `killed` gives `(False, "killed")`; an id in
the `overrides` dict gives that value and "override"; a version below `min_version`
gives `(False, "version")`; a `countries` list, even an empty one, that lacks the
user's country gives `(False, "country")`. Otherwise the reason is "rollout", and the
flag is on if the user's bucket is below `percent` (default 100). The bucket is 37
times the id plus the flag's `salt` (default 0), modulo 100.

`enabled(flags, user)` takes a dict of name to flag and lists the names that are on,
sorted.

>>> evaluate({"percent": 50}, {"id": 1}), evaluate({"percent": 50}, {"id": 2})
>>> enabled({"z": {}, "b": {"killed": True}, "a": {"percent": 20}}, {"id": 3})
>>> at_least("2.10", "2.9"), at_least("1.9.9", "2")
>>> at_least("2", "2.0.0"), at_least("2.0", "2.0.1"), at_least("2.0.1", "2")
>>> evaluate({"killed": True, "overrides": {1: True}}, {"id": 1})
>>> [evaluate({"overrides": {1: True, 2: False}, "min_version": "1"}, {"id": n})
...     for n in (1, 2, 3)]
>>> evaluate({"min_version": "3.1"}, {"id": 27, "version": "3.1"})
>>> [evaluate({"countries": c}, {"id": 1, "country": "fr"}) for c in (["fr"], [])]
>>> evaluate({"countries": ["fr"]}, {"id": 1})
>>> [evaluate({"percent": p}, {"id": 1}) for p in (37, 38)]
>>> [evaluate({"percent": 1, "salt": s}, {"id": 1}) for s in (62, 63, 64)]
"""

from itertools import zip_longest


def at_least(version, minimum):
    pairs = zip_longest(version.split("."), minimum.split("."), fillvalue="0")
    for have, need in pairs:
        if int(have) != int(need):
            return int(have) > int(need)
    return True


def evaluate(flag, user):
    if flag.get("killed"):
        return False, "killed"
    if user["id"] in flag.get("overrides", {}):
        return flag["overrides"][user["id"]], "override"
    if not at_least(user.get("version", "0"), flag.get("min_version", "0")):
        return False, "version"
    countries = flag.get("countries")
    if countries is not None and user.get("country") not in countries:
        return False, "country"
    bucket = (user["id"] * 37 + flag.get("salt", 0)) % 100
    return bucket < flag.get("percent", 100), "rollout"


def enabled(flags, user):
    names = []
    for name, flag in flags.items():
        on, _ = evaluate(flag, user)
        if on:
            names.append(name)
    return sorted(names)
