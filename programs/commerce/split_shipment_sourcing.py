"""Decide which depots ship an order.

An order maps SKU to positive units. A depot is `(name, distance, stock)`, with a
unique name; SKUs missing from its stock count as 0. `supply(order, stock)` maps each
SKU the depot can contribute to the units it can send, at most those ordered.

`source(order, depots, max_parcels=2, max_distance=500)` considers depots no farther
than `max_distance`. It repeatedly chooses the unused depot able to send the most of
the remaining units, ties going to the nearer and then the earlier listed. It stops
when nothing remains, no depot can help, or `max_parcels` are chosen. It returns the
`(name, items)` parcels in that order and a dict of the units still unsourced. An empty
order, a quantity below 1 or `max_parcels` below 1 raises ValueError. Arguments are
left unchanged.

>>> source({"a": 2, "b": 1}, [("n", 10, {"a": 5}), ("s", 90, {"a": 2, "b": 4})])
>>> source({"a": 5}, [("n", 10, {"a": 2}), ("s", 90, {"a": 4})])
>>> supply({"a": 2, "b": 3, "c": 1}, {"a": 9, "b": 1, "d": 4})
>>> source({"a": 1}, [("x", 50, {"a": 1}), ("z", 20, {"a": 1}), ("y", 20, {"a": 1})])
>>> source({"a": 3}, [("n", 500, {"a": 1}), ("s", 501, {"a": 9})])
>>> d = [("x", 1, {"a": 1}), ("y", 2, {"a": 1}), ("z", 3, {"a": 1})]; source(
...     {"a": 3}, d)
>>> source({"a": 3}, [("n", 5, {"a": 1}), ("s", 9, {"a": 2})], 1, 100)
>>> source({"a": 3}, [("n", 5, {"a": 0})])
>>> source({}, [])
>>> source({"a": 0}, [])
>>> source({"a": 1}, [], 0)
>>> o = {"a": 2}; d = [("n", 5, {"a": 3})]; source(o, d); o, d
"""


def supply(order, stock):
    return {
        sku: min(units, stock[sku])
        for sku, units in order.items()
        if stock.get(sku, 0) > 0
    }


def _best_depot(order, depots):
    return min(depots, key=lambda d: (-sum(supply(order, d[2]).values()), d[1]))


def source(order, depots, max_parcels=2, max_distance=500):
    if not order:
        raise ValueError("empty order")
    if any(units < 1 for units in order.values()):
        raise ValueError("quantities must be positive")
    if max_parcels < 1:
        raise ValueError("at least one parcel is needed")
    remaining = dict(order)
    unused = [depot for depot in depots if depot[1] <= max_distance]
    parcels = []
    while unused and len(parcels) < max_parcels:
        depot = _best_depot(remaining, unused)
        items = supply(remaining, depot[2])
        if not items:
            break
        unused.remove(depot)
        parcels.append((depot[0], items))
        for sku, units in items.items():
            remaining[sku] -= units
            if remaining[sku] == 0:
                del remaining[sku]
    return parcels, remaining
