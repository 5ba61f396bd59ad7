"""Plan purchase orders for a shop.

`daily_demand(sales, window=7)` averages the last `window` daily figures (a positive
number), rounded up. None marks a day out of stock: it occupies the window but isn't
averaged. With nothing to average the demand is 0.

`Item(sku, on_hand, demand, lead_days, pack=1, incoming=0, active=True)` describes a
product. Its position is on hand plus incoming, and its reorder point is the demand
over the lead time plus 2 days. `order_units(item, cover=7)` raises ValueError for a
pack below 1. It is 0 for an inactive item, or one whose position is above the reorder
point. Otherwise it is enough to reach the reorder point plus `cover` days of demand,
rounded up to whole packs.

`plan(items, capacity)` lists `(sku, units)` with the default cover, lowest on hand
first, ties by SKU. Each order is cut to the whole packs fitting the remaining
`capacity` in units; empty orders are omitted.

>>> daily_demand([4, None, 5, 7])
>>> order_units(Item("tea", 10, 3, 4, 12))
>>> plan([Item("a", 5, 2, 3), Item("b", 1, 1, 2, 6)], 100)
>>> daily_demand([90, 8, 1, 1, 1, 1, 1, 1]), daily_demand([9, 2, None], 2)
>>> daily_demand([]), daily_demand([None])
>>> order_units(Item("a", 10, 2, 3)), order_units(Item("a", 11, 2, 3))
>>> order_units(Item("a", 3, 2, 3, 1, 4), 1), order_units(Item("a", 3, 2, 3, 1, 8))
>>> order_units(Item("a", 0, 2, 3, active=False))
>>> order_units(Item("a", 0, 2, 3, 0))
>>> plan([Item("c", 0, 2, 3), Item("a", 0, 2, 3, 10), Item("b", 0, 2, 3, 8)], 25)
>>> plan([], 5)
"""

import math
from dataclasses import dataclass

SAFETY_DAYS = 2


@dataclass(frozen=True)
class Item:
    sku: str
    on_hand: int
    demand: int
    lead_days: int
    pack: int = 1
    incoming: int = 0
    active: bool = True

    @property
    def _position(self) -> int:
        return self.on_hand + self.incoming

    @property
    def _reorder_point(self) -> int:
        return self.demand * (self.lead_days + SAFETY_DAYS)


def daily_demand(sales: list[int | None], window: int = 7) -> int:
    known = [units for units in sales[-window:] if units is not None]
    return math.ceil(sum(known) / len(known)) if known else 0


def order_units(item: Item, cover: int = 7) -> int:
    if item.pack < 1:
        raise ValueError("bad pack size")
    if not item.active:
        return 0
    if item._position > item._reorder_point:
        return 0
    shortfall = item._reorder_point + item.demand * cover - item._position
    return math.ceil(shortfall / item.pack) * item.pack


def plan(items: list[Item], capacity: int) -> list[tuple[str, int]]:
    orders = []
    for item in sorted(items, key=lambda item: (item.on_hand, item.sku)):
        units = min(order_units(item), capacity // item.pack * item.pack)
        if units > 0:
            orders.append((item.sku, units))
            capacity -= units
    return orders
