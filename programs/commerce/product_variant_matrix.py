"""Expand a product's options into variants.

`options` is a list of axes, each a list of `(value, surcharge)` choices.
`variant_sku(base, values)` joins the base and the first three characters of each
value with dashes, all in capitals. Spaces in a value are removed before cutting.

`variants(base, price, options, excluded=())` maps SKU to price for each combination of
one choice per axis. The price adds the surcharges, which may be negative, but is never
below 0. A combination containing every value of any list in `excluded` is skipped.
With no axes there is one variant, the base. It raises ValueError for a negative price,
more than 3 axes, an empty axis, or two kept variants with the same SKU.

`price_range(table)` gives the lowest and highest price in such a map, or None if it is
empty.

>>> variants("tee", 1500, [[("red", 0), ("blue", 100)], [("s", 0), ("xl", 200)]])
>>> variant_sku("mug", ["Sky blue", "x l"])
>>> price_range({"A": 900, "B": 400, "C": 700})
>>> variants("t", 9, [[("a", 0), ("b", 1)], [("s", 0), ("m", 2)]], [["b", "m"]])
>>> variants("t", 5, [[("a", -9)], [("b", 1)], [("c", 2)]])
>>> variants("t", 5, [[("a", 0)], [("b", 0)], [("c", 0)], [("d", 0)]])
>>> variants("cap", 0, []), price_range({})
>>> variants("t", -1, [])
>>> variants("t", 5, [[("a", 0)], []])
>>> variants("t", 5, [[("green", 0), ("grey", 0)]])
>>> variants("t", 5, [[("green", 0), ("grey", 3)]], [["green"], ["pink"]])
"""

from itertools import product

MAX_AXES = 3


def variant_sku(base, values):
    parts = [value.replace(" ", "")[:3] for value in values]
    return "-".join([base, *parts]).upper()


def variants(base, price, options, excluded=()):
    if price < 0:
        raise ValueError("negative price")
    if len(options) > MAX_AXES:
        raise ValueError("too many axes")
    if not all(options):
        raise ValueError("an axis has no choices")
    table = {}
    for combination in product(*options):
        values = [value for value, _ in combination]
        if any(set(rule) <= set(values) for rule in excluded):
            continue
        sku = variant_sku(base, values)
        if sku in table:
            raise ValueError(f"duplicate SKU {sku}")
        table[sku] = max(price + sum(extra for _, extra in combination), 0)
    return table


def price_range(table):
    if not table:
        return None
    return min(table.values()), max(table.values())
