"""Turn a shopper's basket into order lines.

The items are untrusted dicts. A shopper chooses only `sku`, `quantity` (default 1)
and `note` (default ""); other keys are ignored. A line's `price` always comes from
`prices`.

`make_line(item, prices)` returns a new dict with those four keys. It raises
ValueError unless the sku is a string in `prices`, the quantity is an int from 1 to
20, and the note is a string.

`make_order(items, prices)` returns the `lines` in order and their `total` of price
times quantity. An empty basket raises ValueError.

>>> make_line({"sku": "mug", "quantity": 2}, {"mug": 800})
>>> make_order([{"sku": "mug"}, {"sku": "pen", "quantity": 3}], {"mug": 80, "pen": 9})
>>> make_line({"sku": "mug", "note": "For Jo"}, {"mug": 800})
>>> make_line({"sku": "hat"}, {"mug": 800})
>>> make_line({"sku": "mug", "quantity": 20}, {"mug": 800})
>>> make_line({"sku": "mug", "quantity": 21}, {"mug": 800})
>>> make_line({"sku": "mug", "quantity": 0}, {"mug": 800})
>>> make_line({"sku": "mug", "note": 5}, {"mug": 800})
>>> make_order([], {"mug": 800})
"""

MAX_QUANTITY = 20


def make_line(item, prices):
    sku = item.get("sku")
    quantity = item.get("quantity", 1)
    note = item.get("note", "")
    if not isinstance(sku, str) or sku not in prices:
        raise ValueError("unknown product")
    if type(quantity) is not int or not 1 <= quantity <= MAX_QUANTITY:
        raise ValueError("bad quantity")
    if not isinstance(note, str):
        raise ValueError("bad note")
    return {"sku": sku, "quantity": quantity, "note": note, "price": prices[sku]}


def make_order(items, prices):
    if not items:
        raise ValueError("empty basket")
    lines = [make_line(item, prices) for item in items]
    total = sum(line["price"] * line["quantity"] for line in lines)
    return {"lines": lines, "total": total}
