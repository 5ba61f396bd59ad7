"""Assemble gift hampers from stocked parts.

`recipes` maps a hamper to a non-empty dict of its contents and their positive counts.
Contents may be other hampers; any name without a recipe is a part. `stock` maps parts
to units (0 if missing).

`parts(name, recipes)` gives the total of each part in one `name`; a part consists of
one of itself. A hamper that contains itself, directly or not, raises ValueError.

`buildable(name, recipes, stock, keep=0)` is how many can be made while leaving `keep`
units of every part used, never below 0.

`assemble(name, count, recipes, stock)` returns a new stock dict without the parts
used, keeping zero entries. Checked in order: a name without a recipe raises KeyError,
a count below 1 ValueError, and more than can be built LookupError.

>>> parts("big", {"big": {"box": 2, "tea": 1}, "box": {"tea": 3, "jam": 1}})
>>> buildable("box", {"box": {"tea": 3, "jam": 1}}, {"tea": 10, "jam": 5})
>>> assemble("box", 2, {"box": {"tea": 3, "jam": 1}}, {"tea": 6, "jam": 5, "oil": 1})
>>> parts("tea", {})
>>> parts("a", {"a": {"b": 1}, "b": {"a": 1}})
>>> parts("a", {"a": {"b": 1, "c": 2}, "b": {"c": 1}, "c": {"x": 2}})
>>> r = {"b": {"t": 2}}; buildable("b", r, {"t": 8}, 3), buildable("b", r, {}, 1)
>>> buildable("b", {"b": {"t": 1}}, {}), buildable("b", {"b": {"t": 1}}, {"t": 4})
>>> assemble("tea", 1, {}, {"tea": 5})
>>> assemble("b", 0, {"b": {"t": 2}}, {"t": 5})
>>> assemble("b", 3, {"b": {"t": 2}}, {"t": 5})
>>> s = {"t": 5}; assemble("b", 1, {"b": {"t": 2}}, s), s
"""


def _explode(name, recipes, path):
    if name in path:
        raise ValueError(f"{name} contains itself")
    if name not in recipes:
        return {name: 1}
    totals = {}
    for child, count in recipes[name].items():
        for part, units in _explode(child, recipes, [*path, name]).items():
            totals[part] = totals.get(part, 0) + units * count
    return totals


def parts(name, recipes):
    return _explode(name, recipes, [])


def buildable(name, recipes, stock, keep=0):
    limits = [
        (stock.get(part, 0) - keep) // units
        for part, units in parts(name, recipes).items()
    ]
    return max(min(limits), 0)


def assemble(name, count, recipes, stock):
    if name not in recipes:
        raise KeyError(name)
    if count < 1:
        raise ValueError("count must be positive")
    if count > buildable(name, recipes, stock):
        raise LookupError("not enough parts")
    left = stock.copy()
    for part, units in parts(name, recipes).items():
        left[part] -= units * count
    return left
