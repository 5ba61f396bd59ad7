"""Track the fulfilment of an order.

`Order(lines)` copies a dict of SKU to positive units ordered; all start open, and the
order unpaid. `pay()` marks it paid. `backlog()` gives a new dict of the SKUs with open
units, and how many.

`ship(sku, units)` ships open units and returns how many of that SKU stay open. Checked
in order: an unpaid order raises PermissionError, an unknown SKU KeyError, and units
below 1 or above those open ValueError.

`cancel(sku=None)` cancels the open units of one SKU, or of all if None, and returns
how many that was. An unknown SKU raises KeyError.

With no open units, `status()` is "complete" if anything was shipped and "cancelled"
if not. With open units it is "unpaid" before payment, then "ready" until something is
shipped, then "partial".

>>> o = Order({"a": 3, "b": 1}); o.pay(); o.ship("a", 1), o.status(), o.backlog()
>>> o = Order({"a": 2}); o.status(), o.pay(), o.status(), o.ship("a", 2), o.status()
>>> o = Order({"a": 3, "b": 2}); o.cancel("a"), o.backlog(), o.status()
>>> o = Order({"a": 3, "b": 2}); o.cancel(), o.status(), o.cancel()
>>> o = Order({"a": 3}); o.pay(); o.ship("a", 1); o.cancel(), o.status()
>>> Order({"a": 3}).ship("a", 1)
>>> o = Order({"a": 3}); o.pay(); o.ship("b", 0)
>>> o = Order({"a": 3}); o.pay(); o.ship("a", 0)
>>> o = Order({"a": 3}); o.pay(); o.ship("a", 4)
>>> Order({"a": 3}).cancel("b")
>>> x = {"a": 3}; o = Order(x); o.backlog().clear(); o.cancel(), x
"""


class Order:
    def __init__(self, lines: dict[str, int]) -> None:
        self._open = dict(lines)
        self._shipped = 0
        self._paid = False

    def pay(self) -> None:
        self._paid = True

    def backlog(self) -> dict[str, int]:
        return {sku: units for sku, units in self._open.items() if units > 0}

    def ship(self, sku: str, units: int) -> int:
        if not self._paid:
            raise PermissionError("order is unpaid")
        if sku not in self._open:
            raise KeyError(sku)
        if not 1 <= units <= self._open[sku]:
            raise ValueError("bad number of units")
        self._open[sku] -= units
        self._shipped += units
        return self._open[sku]

    def cancel(self, sku: str | None = None) -> int:
        targets = list(self._open) if sku is None else [sku]
        cancelled = 0
        for target in targets:
            cancelled += self._open[target]
            self._open[target] = 0
        return cancelled

    def status(self) -> str:
        if not self.backlog():
            return "complete" if self._shipped else "cancelled"
        if not self._paid:
            return "unpaid"
        if self._shipped == 0:
            return "ready"
        return "partial"
