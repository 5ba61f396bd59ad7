"""Hold stock while customers check out. Times are minutes and never go backwards.

`Stockroom(levels, ttl=15)` copies a dict of SKU to units. A hold lapses exactly `ttl`
minutes after it is placed. `available(sku, now)` is the units on hand (0 if unknown)
less those in live holds.

`hold(order, items, now)` reserves a copy of `items`, a dict of SKU to units, and
returns True, or reserves nothing and returns False if any SKU is short. Empty items,
a quantity below 1, or an order that already has a live hold raise ValueError.

`confirm(order, now)` removes the order's hold, takes its units off the shelf and
returns their total number. It raises KeyError if there is no live hold.
`release(order, now)` drops a hold and returns whether it was live.

>>> s = Stockroom({"a": 5}); s.hold("o1", {"a": 3}, 0), s.available("a", 4)
>>> s = Stockroom({"a": 5}); s.hold("o", {"a": 2}, 0); s.confirm("o", 3), s.available(
...     "a", 4)
>>> s = Stockroom({"a": 5}); s.hold("o", {"a": 2}, 0); s.release("o", 1), s.release(
...     "o", 1)
>>> s = Stockroom({"a": 5}); s.hold("o", {"a": 5}, 2); [
...     s.available("a", t) for t in (16, 17)]
>>> s = Stockroom({"a": 5}); s.hold("o", {"a": 1, "b": 1}, 0), s.available("a", 0)
>>> s = Stockroom({"a": 5}, 3); s.hold("o", {"a": 1}, 0); s.confirm("o", 3)
>>> s = Stockroom({"a": 5}); s.hold("o", {"a": 1}, 0); s.hold("o", {"a": 1}, 14)
>>> s = Stockroom({"a": 5}); s.hold("o", {"a": 4}, 0), s.hold("o", {"a": 4}, 15)
>>> Stockroom({"a": 5}).hold("o", {}, 0)
>>> Stockroom({"a": 5}).hold("o", {"a": 0}, 0)
>>> v = {"a": 5}; s = Stockroom(v); s.hold("o", {"a": 2}, 0); s.confirm("o", 1); v
>>> i = {"a": 2}; s = Stockroom(i); s.hold("o", i, 0); i["a"] = 1; s.confirm("o", 1)
"""


class Stockroom:
    def __init__(self, levels, ttl=15):
        self._levels = dict(levels)
        self._ttl = ttl
        self._holds = {}

    def _live(self, now):
        return {
            order: items for order, (until, items) in self._holds.items() if now < until
        }

    def available(self, sku, now):
        held = sum(items.get(sku, 0) for items in self._live(now).values())
        return self._levels.get(sku, 0) - held

    def hold(self, order, items, now):
        if not items:
            raise ValueError("nothing to hold")
        if min(items.values()) < 1:
            raise ValueError("quantities must be positive")
        if order in self._live(now):
            raise ValueError("order already has a hold")
        if any(units > self.available(sku, now) for sku, units in items.items()):
            return False
        self._holds[order] = (now + self._ttl, dict(items))
        return True

    def confirm(self, order, now):
        items = self._live(now)[order]
        for sku, units in items.items():
            self._levels[sku] -= units
        del self._holds[order]
        return sum(items.values())

    def release(self, order, now):
        was_live = order in self._live(now)
        self._holds.pop(order, None)
        return was_live
