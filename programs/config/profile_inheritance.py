"""Resolve configuration profiles that extend one another.

`profiles` maps a name to its settings, where the optional "extends" names a parent.
`lineage(profiles, name, max_depth=3)` lists the profile and its ancestors, nearest
first. At each step, checked in this order, an unknown name raises KeyError, a cycle
raises ValueError, and a list longer than `max_depth` raises OverflowError.

The other functions use the default depth and leave `profiles` unchanged.
`effective(profiles, name)` returns every setting in the lineage with the nearest
profile's value, without "extends". `redundant(profiles, name)` gives the sorted names
of the profile's own settings that equal what it would inherit anyway; a profile without
a parent has none.

>>> effective({"base": {"a": 1, "b": 2}, "dev": {"extends": "base", "b": 3}}, "dev")
>>> lineage({"a": {}, "b": {"extends": "a"}, "c": {"extends": "b"}}, "c")
>>> redundant({"p": {"y": 1, "x": 2, "z": 3},
...            "q": {"extends": "p", "y": 1, "x": 2, "z": 4, "w": None}}, "q")
>>> redundant({"a": {"x": 1}}, "a")
>>> redundant({"a": {"x": 1}, "b": {"extends": "a", "x": 2},
...            "c": {"extends": "b", "x": 1}}, "c")
>>> p = {"a": {"x": 1}, "b": {"extends": "a", "x": 2}}; effective(p, "b"), p
>>> lineage({"a": {}, "b": {"extends": "a"}}, "b", 1)
>>> lineage({"a": {}, "b": {"extends": "a"}, "c": {"extends": "b"},
...          "d": {"extends": "c"}}, "d")
>>> lineage({"a": {"extends": "b"}, "b": {"extends": "a"}}, "a")
>>> effective({"a": {"extends": "gone"}}, "a")
"""


def _check_step(profiles, name, chain, max_depth):
    if name not in profiles:
        raise KeyError(name)
    if name in chain:
        raise ValueError(f"{name} extends itself")
    if len(chain) >= max_depth:
        raise OverflowError("inheritance is too deep")


def lineage(profiles, name, max_depth=3):
    chain = []
    while name is not None:
        _check_step(profiles, name, chain, max_depth)
        chain.append(name)
        name = profiles[name].get("extends")
    return chain


def effective(profiles, name):
    settings = {}
    for ancestor in reversed(lineage(profiles, name)):
        settings.update(profiles[ancestor])
    settings.pop("extends", None)
    return settings


def redundant(profiles, name):
    chain = lineage(profiles, name)
    if len(chain) == 1:
        return []
    inherited = effective(profiles, chain[1])
    return sorted(
        key
        for key, value in profiles[name].items()
        if key in inherited and inherited[key] == value
    )
