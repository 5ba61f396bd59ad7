"""Reimburse business travel, in cents.

`mileage(km, earlier_km=0)` pays 45 a kilometre for the year's first 1000 kilometres
and 25 beyond; `earlier_km` were already claimed. Negative `km` raises ValueError.

`per_diem(hours, meals=())` pays for one day away: nothing under 8 hours, 2800 for a
full 24, otherwise 1400. Hours outside 0 to 24 inclusive raise ValueError. Each
distinct meal provided reduces it, never below 0: "breakfast" by 560, "lunch" and
"dinner" by 1120 each. Other meal names are ignored.

`settle(items, advance=0)` takes `(kind, cents, has_receipt)` items. An item over 2500
without a receipt is rejected, as is any of kind "fine". Each accepted "hotel" item
counts for at most 15000. It returns the accepted total less the advance, which may be
negative, and the indexes of the rejected items in order.

>>> mileage(120), mileage(120, 950)
>>> per_diem(24, ["breakfast", "lunch"])
>>> settle([("taxi", 1800, False), ("hotel", 18000, True)], 5000)
>>> mileage(0), mileage(10, 990), mileage(10, 1200), mileage(1001)
>>> mileage(-1)
>>> per_diem(0), per_diem(7), per_diem(8), per_diem(23)
>>> per_diem(25)
>>> per_diem(-1)
>>> per_diem(9, ["lunch", "dinner"]), per_diem(24, ["dinner", "dinner", "tea"])
>>> settle([("taxi", 2500, False), ("taxi", 2501, False), ("fine", 60, True)])
>>> settle([("flight", 30000, True), ("hotel", 9000, True)]), settle([], 700)
"""

MEAL_VALUES = (("breakfast", 560), ("lunch", 1120), ("dinner", 1120))


def mileage(km, earlier_km=0):
    if km < 0:
        raise ValueError("negative distance")
    full_rate_km = min(km, max(1000 - earlier_km, 0))
    return full_rate_km * 45 + (km - full_rate_km) * 25


def per_diem(hours, meals=()):
    if hours < 0:
        raise ValueError("negative hours")
    if hours > 24:
        raise ValueError("longer than a day")
    if hours < 8:
        return 0
    rate = 2800 if hours == 24 else 1400
    provided = sum(value for meal, value in MEAL_VALUES if meal in meals)
    return max(rate - provided, 0)


def settle(items, advance=0):
    total = 0
    rejected = []
    for index, (kind, cents, has_receipt) in enumerate(items):
        if kind == "fine" or (cents > 2500 and not has_receipt):
            rejected.append(index)
        elif kind == "hotel":
            total += min(cents, 15000)
        else:
            total += cents
    return total - advance, rejected
