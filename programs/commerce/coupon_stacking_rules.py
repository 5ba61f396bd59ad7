"""Choose the best coupons for an order. Money is in cents.

A coupon is a dict with a `code` and either a `percent` or a fixed `amount`.
`refusal(coupon, subtotal, today)` gives the first reason that applies, or None:
"expired" after its `last_day`, "used_up" if `uses_left` is 0 or less, "too_small" if
the subtotal is under its `minimum`. Each of those keys is optional.

`saving(coupon, price)` is the percentage, rounded down, or the amount, limited to the
coupon's optional `cap` and to the price.

`best_deal(coupons, subtotal, today)` returns `(codes, price to pay)`, using only
coupons not refused on the original subtotal. The choices are all coupons with a true
`stacks` together, or any one other coupon. A stack applies percentages first, then
amounts, otherwise in list order, each to the running price; codes are listed as
applied. The lowest price wins; ties go to the stack, even an empty one, then to the
earliest coupon.

>>> best_deal([{"code": "A", "percent": 10}, {"code": "B", "amount": 300}], 2000, 1)
>>> saving({"percent": 15}, 999), saving({"percent": 50, "cap": 200}, 999)
>>> best_deal([{"code": "A", "amount": 100, "stacks": True},
...     {"code": "B", "percent": 10, "stacks": True}], 1000, 1)
>>> refusal({"last_day": 5}, 100, 5), refusal({"last_day": 5, "uses_left": 0}, 100, 6)
>>> refusal({"uses_left": 1}, 0, 1), refusal({"uses_left": 0, "minimum": 500}, 100, 1)
>>> refusal({"minimum": 500}, 500, 1), refusal({"minimum": 500}, 499, 1)
>>> saving({"amount": 700}, 400), saving({"amount": 700, "cap": 0}, 400)
>>> best_deal([{"code": "A", "amount": 50},
...     {"code": "B", "amount": 50, "stacks": True}], 400, 1)
>>> best_deal([{"code": "Z", "amount": 50}, {"code": "A", "amount": 50}], 400, 1)
>>> best_deal([{"code": "A", "amount": 50, "last_day": 2}], 400, 3), best_deal([], 9, 1)
"""


def refusal(coupon, subtotal, today):
    if today > coupon.get("last_day", today):
        return "expired"
    if "uses_left" in coupon and coupon["uses_left"] <= 0:
        return "used_up"
    if "minimum" in coupon and subtotal < coupon["minimum"]:
        return "too_small"
    return None


def saving(coupon, price):
    if "percent" in coupon:
        off = price * coupon["percent"] // 100
    else:
        off = coupon["amount"]
    return min(off, coupon.get("cap", off), price)


def _apply(coupons, price):
    codes = []
    for coupon in sorted(coupons, key=lambda c: "percent" not in c):
        price -= saving(coupon, price)
        codes.append(coupon["code"])
    return codes, price


def best_deal(coupons, subtotal, today):
    usable = [c for c in coupons if refusal(c, subtotal, today) is None]
    choices = [[c for c in usable if c.get("stacks")]]
    choices.extend([c] for c in usable if not c.get("stacks"))
    deals = [_apply(choice, subtotal) for choice in choices]
    return min(deals, key=lambda deal: deal[1])
