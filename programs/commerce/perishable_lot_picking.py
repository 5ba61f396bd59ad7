"""Pick and mark down perishable stock. A lot is `(name, expiry_day, units)`.

`shelf_price(price, expiry, today)` is None after the expiry day. On that day half is
taken off, one or two days before it a fifth, and earlier nothing. The amount taken off
is rounded down.

`pick(lots, units, today, min_life=2)` draws from lots with at least `min_life` days
until expiry, soonest expiry first, ties by name. It returns the `(name, units)` picks
and a new list of the lots left, in their original order, without empty ones. Empty
lots are never picked. Units below 1 raise ValueError, and too little eligible stock
raises LookupError. Lot names are unique, and `lots` is left unchanged.

`write_off(lots, today, unit_cost)` is the cost of all units past their expiry day.

>>> pick([("b", 20, 5), ("a", 15, 3)], 4, 10)
>>> shelf_price(399, 12, 10)
>>> write_off([("a", 9, 3), ("b", 10, 5), ("c", 2, 1)], 10, 40)
>>> [shelf_price(101, 10, day) for day in (7, 8, 9, 10, 11)]
>>> pick([("a", 11, 9), ("b", 12, 2)], 2, 10)
>>> pick([("a", 11, 9), ("b", 12, 2)], 3, 10)
>>> pick([("z", 10, 2), ("m", 10, 2), ("e", 10, 0)], 1, 10, 0)
>>> pick([("a", 20, 1)], 0, 10)
>>> x = [("b", 30, 4), ("a", 20, 4)]; pick(x, 5, 1), x
>>> write_off([], 3, 10)
"""


def shelf_price(price, expiry, today):
    if today > expiry:
        return None
    if today == expiry:
        return price - price // 2
    if expiry - today <= 2:
        return price - price // 5
    return price


def pick(lots, units, today, min_life=2):
    if units < 1:
        raise ValueError("nothing to pick")
    eligible = sorted(
        (expiry, name, count)
        for name, expiry, count in lots
        if count > 0 and expiry - today >= min_life
    )
    taken = {}
    while units > 0:
        if not eligible:
            raise LookupError("not enough fresh stock")
        _, name, count = eligible.pop(0)
        taken[name] = min(count, units)
        units -= taken[name]
    left = [(name, expiry, count - taken.get(name, 0)) for name, expiry, count in lots]
    return list(taken.items()), [lot for lot in left if lot[2] > 0]


def write_off(lots, today, unit_cost):
    return unit_cost * sum(count for _, expiry, count in lots if expiry < today)
