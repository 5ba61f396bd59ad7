"""Spread requests over backends in proportion to weight.

`Rotation(weights)` copies a dict of weights; every backend starts with 0 credit.
`pick(skip=())` considers the backends with a positive weight that are not in `skip`.
Each gains its weight in credit. The one with the most credit (ties: the first in the
dict) is returned and loses the sum of the considered weights. With none to consider it
raises LookupError. `batch(count)` lists that many picks.

`reweigh(name, weight)` sets a weight, resets all credits to 0 and returns True. If the
weight is the same already it changes nothing and returns False. An unknown name raises
KeyError; otherwise a weight outside 0 to 100 raises ValueError.

>>> Rotation({"a": 3, "b": 1}).batch(5)
>>> r = Rotation({"a": 5, "b": 2, "c": 1}); r.pick(["a"]), r.batch(4)
>>> r = Rotation({"a": 1, "b": 1}); r.reweigh("b", 3), r.batch(4)
>>> r = Rotation({"b": 1, "a": 1}); r.pick(), r.reweigh("a", 1), r.pick()
>>> r = Rotation({"a": 2, "b": 1}); r.pick(), r.reweigh("b", 2), r.pick()
>>> w = {"a": 2, "b": 1}; r = Rotation(w); r.reweigh("a", 0), r.batch(2), w
>>> r = Rotation({"a": 1}); r.reweigh("a", 100), r.batch(0)
>>> Rotation({"a": 0, "b": 1}).pick(["b"])
>>> Rotation({"a": 1}).reweigh("z", 1)
>>> Rotation({"a": 1}).reweigh("a", 101)
>>> Rotation({"a": 1}).reweigh("a", -1)
"""

MAX_WEIGHT = 100


class Rotation:
    def __init__(self, weights):
        self._weights = dict(weights)
        self._credit = dict.fromkeys(weights, 0)

    def pick(self, skip=()):
        eligible = {
            name: weight
            for name, weight in self._weights.items()
            if weight > 0 and name not in skip
        }
        if not eligible:
            raise LookupError("no backend is available")
        for name, weight in eligible.items():
            self._credit[name] += weight
        chosen = max(eligible, key=self._credit.get)
        self._credit[chosen] -= sum(eligible.values())
        return chosen

    def batch(self, count):
        return [self.pick() for _ in range(count)]

    def reweigh(self, name, weight):
        if name not in self._weights:
            raise KeyError(name)
        if not 0 <= weight <= MAX_WEIGHT:
            raise ValueError("weight is out of range")
        if weight == self._weights[name]:
            return False
        self._weights[name] = weight
        self._credit = dict.fromkeys(self._weights, 0)
        return True
