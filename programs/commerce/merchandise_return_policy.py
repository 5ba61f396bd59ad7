"""Decide merchandise returns. Dates are ISO strings and money is in cents.

`deadline(delivered, member=False)` is the last day to return: 30 days after delivery,
or 60 for members. For deliveries in November or December it is never earlier than the
following 31 January.

`assess(item, delivered, today, member=False)` gives `(outcome, refund)` for a dict
with a `price` and optional flags. A `today` before delivery raises ValueError. The
first matching rule decides: a `faulty` item up to and including 365 days after
delivery is "faulty" with the full price; a `final_sale` item is "final_sale" with 0;
after the deadline it is "late" with 0. Otherwise it is "accepted" with the price, less
15 percent (the deduction rounded down) if `opened`, less 495 postage for non-members,
never below 0.

>>> assess({"price": 4000}, "2024-03-01", "2024-03-10")
>>> deadline("2024-03-01"), deadline("2024-03-01", True)
>>> assess({"price": 999, "opened": True}, "2024-03-01", "2024-04-20", True)
>>> deadline("2024-10-31"), deadline("2024-11-01"), deadline("2024-12-20", True)
>>> assess({"price": 300}, "2024-03-01", "2024-03-31")
>>> assess({"price": 900}, "2024-03-01", "2024-04-01")
>>> assess({"price": 900, "final_sale": True}, "2024-03-01", "2024-03-01")
>>> assess({"price": 9, "faulty": True, "final_sale": True}, "2024-03-01", "2025-03-01")
>>> assess({"price": 900, "faulty": True}, "2024-03-01", "2025-03-02")
>>> assess({"price": 900}, "2024-03-02", "2024-03-01")
"""

from datetime import date, timedelta

POSTAGE = 495
WARRANTY_DAYS = 365


def deadline(delivered: str, member: bool = False) -> str:
    arrived = date.fromisoformat(delivered)
    last = arrived + timedelta(days=60 if member else 30)
    if arrived.month >= 11:
        last = max(last, date(arrived.year + 1, 1, 31))
    return last.isoformat()


def assess(item: dict, delivered: str, today: str, member: bool = False):
    now = date.fromisoformat(today)
    age = (now - date.fromisoformat(delivered)).days
    if age < 0:
        raise ValueError("not delivered yet")
    if item.get("faulty") and age <= WARRANTY_DAYS:
        return "faulty", item["price"]
    if item.get("final_sale"):
        return "final_sale", 0
    if now > date.fromisoformat(deadline(delivered, member)):
        return "late", 0
    refund = item["price"]
    if item.get("opened"):
        refund -= refund * 15 // 100
    if not member:
        refund -= POSTAGE
    return "accepted", max(refund, 0)
