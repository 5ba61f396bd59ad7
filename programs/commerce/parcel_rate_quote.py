"""Quote parcel delivery in cents. A parcel is `(grams, sides)`, three sides in cm.

`billable_kg(parcel)` is the greater of the actual weight and the volumetric weight
(5000 cubic cm per kilogram), rounded up to whole kilograms. It raises ValueError for
a weight outside 1 to 30000 grams, or any side outside 1 to 150, all inclusive.

`parcel_price(parcel, zone)` charges 500 for the first billable kilogram and 100 times
the zone for each further one. It adds 800 once if the longest side is over 100 or the
second longest is over 60. Zones other than 1, 2 and 3 raise ValueError.

`quote(parcels, zone, order_value, express=False)` sums the parcels' prices. Express
adds half of the sum. Otherwise, in zone 1 with an order value of at least 5000, the
cheapest parcel travels free. No parcels cost 0.

>>> billable_kg((1200, (30, 20, 20)))
>>> parcel_price((2500, (20, 10, 10)), 2)
>>> quote([(900, (9, 9, 9)), (2100, (9, 9, 9))], 1, 5000)
>>> billable_kg((1, (1, 1, 1))), billable_kg((30000, (150, 2, 2)))
>>> billable_kg((1000, (50, 10, 10))), billable_kg((1001, (5, 5, 5)))
>>> billable_kg((30001, (5, 5, 5)))
>>> billable_kg((0, (5, 5, 5)))
>>> billable_kg((10, (5, 0, 5)))
>>> billable_kg((10, (5, 151, 5)))
>>> [parcel_price((9, s), 3) for s in [(60, 1, 100), (1, 101, 2), (61, 61, 1)]]
>>> parcel_price((9, (1, 1, 1)), 4)
>>> p = [(900, (9, 9, 9))]; quote(p, 1, 4999), quote(p, 2, 9000), quote([], 1, 9000)
>>> quote([(1900, (9, 9, 9))], 1, 9000, True)
"""

import math


def _check_limits(grams, sides):
    if not 1 <= grams <= 30000:
        raise ValueError("weight not accepted")
    if min(sides) < 1:
        raise ValueError("side too short")
    if max(sides) > 150:
        raise ValueError("side too long")


def billable_kg(parcel):
    grams, sides = parcel
    _check_limits(grams, sides)
    return max(math.ceil(grams / 1000), math.ceil(math.prod(sides) / 5000))


def parcel_price(parcel, zone):
    if zone not in (1, 2, 3):
        raise ValueError("unknown zone")
    price = 500 + (billable_kg(parcel) - 1) * 100 * zone
    _, middle, longest = sorted(parcel[1])
    if longest > 100 or middle > 60:
        price += 800
    return price


def quote(parcels, zone, order_value, express=False):
    prices = [parcel_price(parcel, zone) for parcel in parcels]
    total = sum(prices)
    if express:
        return total + total // 2
    if zone == 1 and order_value >= 5000:
        total -= min(prices, default=0)
    return total
