"""Price supermarket multibuy offers, in cents.

`bundle_price(count, unit, size, deal)` prices `count` items at `unit` each, where
every full group of `size` costs `deal` instead, unless that would be dearer. A
negative count, a size below 2 or a negative deal raises ValueError.

`cheapest_free(prices, size=3)` orders the items from dearest to cheapest and makes the
last of every full group of `size` free. It returns the free prices in that order,
leaving the list unchanged.

`till_total(scanned, prices, bundles, mix=())` prices a list of scanned SKUs. `bundles`
maps SKU to `(size, deal)`. The SKUs in `mix` that have no bundle share one
cheapest-free offer in groups of 3; everything else costs its price. It returns
`(total, saved)`, the saving being against full prices. An unpriced SKU raises
KeyError.

>>> bundle_price(7, 100, 3, 250)
>>> cheapest_free([300, 100, 500, 200, 400, 150, 50])
>>> till_total(["a", "b", "a", "a"], {"a": 60, "b": 90}, {"a": (2, 100)})
>>> bundle_price(4, 100, 2, 250), bundle_price(0, 100, 2, 0), bundle_price(2, 9, 3, 20)
>>> bundle_price(-1, 100, 2, 150)
>>> bundle_price(3, 100, 1, 90)
>>> bundle_price(3, 100, 2, -1)
>>> p = [1, 3, 2, 4]; cheapest_free(p, 2), cheapest_free([5, 6]), p
>>> till_total(["a", "b", "b", "c"], {"a": 60, "b": 90, "c": 10}, {}, ["a", "b"])
>>> till_total(["a", "a", "a"], {"a": 60}, {"a": (2, 110)}, ["a"])
>>> till_total(["x"], {"a": 60}, {})
>>> till_total([], {}, {})
"""

from collections import Counter


def bundle_price(count, unit, size, deal):
    if count < 0:
        raise ValueError("negative count")
    if size < 2:
        raise ValueError("a bundle needs two items")
    if deal < 0:
        raise ValueError("negative deal price")
    groups, singles = divmod(count, size)
    return groups * min(deal, size * unit) + singles * unit


def cheapest_free(prices, size=3):
    ranked = sorted(prices, reverse=True)
    return ranked[size - 1 :: size]


def till_total(scanned, prices, bundles, mix=()):
    full = sum(prices[sku] for sku in scanned)
    total = 0
    pooled = []
    for sku, count in Counter(scanned).items():
        unit = prices[sku]
        if sku in bundles:
            size, deal = bundles[sku]
            total += bundle_price(count, unit, size, deal)
            continue
        total += count * unit
        if sku in mix:
            pooled.extend([unit] * count)
    total -= sum(cheapest_free(pooled))
    return total, full - total
