"""Maintain shopping carts, which are dicts of SKU to quantity.

No function changes its arguments, and carts returned are always new. `stock` maps SKU
to units on hand (0 if missing). The limit for a SKU is its stock, but at most 10.

`set_quantity(cart, sku, quantity, stock)` returns the cart with that quantity; 0
removes the line, if present. Checked in order: a negative quantity raises ValueError,
a SKU not in `stock` raises KeyError, and a quantity over the limit raises ValueError.

`merge(saved, guest, stock)` combines two carts at sign-in, taking the larger quantity
for a SKU in both. Quantities are cut to the limit and empty lines dropped. It returns
the cart and the `(sku, units cut)` notices, sorted by SKU.

`subtotal(cart, prices)` sums price times quantity, skipping unpriced SKUs.

>>> merge({"mug": 2, "pen": 1}, {"mug": 3, "ink": 1}, {"mug": 9, "pen": 4, "ink": 1})
>>> set_quantity({"mug": 2}, "pen", 3, {"pen": 5})
>>> subtotal({"mug": 2, "pen": 3, "old": 1}, {"mug": 700, "pen": 150})
>>> merge({"z": 12, "b": 2}, {"z": 1, "a": 4}, {"z": 50, "a": 3})
>>> set_quantity({"a": 2}, "a", 0, {"a": 5}), set_quantity({}, "a", 0, {"a": 5})
>>> set_quantity({}, "a", 10, {"a": 50}), set_quantity({"a": 1}, "a", 4, {"a": 4})
>>> set_quantity({}, "a", 11, {"a": 50})
>>> set_quantity({}, "a", -1, {"a": 5})
>>> set_quantity({}, "b", 1, {"a": 5})
>>> c = {"a": 1}; set_quantity(c, "a", 2, {"a": 5}); merge(c, {"a": 3}, {"a": 5}); c
>>> merge({}, {}, {}), subtotal({}, {})
"""

MAX_PER_LINE = 10


def _limit(sku, stock):
    return min(stock.get(sku, 0), MAX_PER_LINE)


def set_quantity(cart, sku, quantity, stock):
    if quantity < 0:
        raise ValueError("negative quantity")
    if sku not in stock:
        raise KeyError(sku)
    if quantity > _limit(sku, stock):
        raise ValueError("quantity not available")
    updated = dict(cart)
    if quantity == 0:
        updated.pop(sku, None)
    else:
        updated[sku] = quantity
    return updated


def merge(saved, guest, stock):
    cart, notices = {}, []
    for sku in sorted(saved.keys() | guest.keys()):
        wanted = max(saved.get(sku, 0), guest.get(sku, 0))
        kept = min(wanted, _limit(sku, stock))
        if kept > 0:
            cart[sku] = kept
        if kept < wanted:
            notices.append((sku, wanted - kept))
    return cart, notices


def subtotal(cart, prices):
    return sum(prices[sku] * count for sku, count in cart.items() if sku in prices)
