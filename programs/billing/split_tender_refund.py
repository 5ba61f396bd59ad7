"""Refund an order that was paid by several methods.

`Sale(tenders)` takes `(method, cents)` payments in the order they were made; a
method may repeat. The caller's list is never changed. `refundable()` is the total
not yet refunded.

`refund(amount, age_days)` returns the `(method, cents)` payouts, one per payment
drawn on. It draws on the latest payment first, except that "voucher" payments come
after all others (again latest first). Exhausted payments are skipped. When the sale
is over 90 days old, each payout's method reads "store_credit" instead. Checked in
this order: an amount below 1 raises ValueError, an age over 365 days raises
PermissionError, and more than is refundable raises ValueError.

`remaining()` maps each method that still has money to its unrefunded total.

>>> Sale([("card", 700), ("cash", 300)]).refund(500, 3)
>>> Sale([("card", 400), ("voucher", 200), ("cash", 100)]).refund(600, 10)
>>> s = Sale([("card", 500), ("card", 200)]); s.refund(50, 1); s.remaining()
>>> s = Sale([("card", 500)]); s.refund(100, 90), s.refund(1, 91), s.refundable()
>>> Sale([("card", 500)]).refund(500, 365)
>>> Sale([("card", 500)]).refund(100, 366)
>>> Sale([("card", 500)]).refund(0, 1)
>>> s = Sale([("card", 500)]); s.refund(200, 1); s.refund(301, 1)
>>> s = Sale([("card", 9), ("cash", 4)]); s.refund(4, 0); s.refund(2, 0), s.remaining()
>>> t = [("voucher", 5), ("voucher", 3)]; Sale(t).refund(6, 2), t
>>> Sale([]).refundable(), Sale([]).remaining()
"""

from dataclasses import dataclass


@dataclass
class _Tender:
    method: str
    left: int


class Sale:
    def __init__(self, tenders: list[tuple[str, int]]):
        self._tenders = [_Tender(method, cents) for method, cents in tenders]

    def refundable(self) -> int:
        return sum(tender.left for tender in self._tenders)

    def refund(self, amount: int, age_days: int) -> list[tuple[str, int]]:
        if amount < 1:
            raise ValueError("nothing to refund")
        if age_days > 365:
            raise PermissionError("sale is too old")
        if amount > self.refundable():
            raise ValueError("refund exceeds payments")
        order = sorted(reversed(self._tenders), key=lambda t: t.method == "voucher")
        payouts = []
        for tender in order:
            part = min(tender.left, amount)
            if part == 0:
                continue
            tender.left -= part
            amount -= part
            method = "store_credit" if age_days > 90 else tender.method
            payouts.append((method, part))
        return payouts

    def remaining(self) -> dict[str, int]:
        totals: dict[str, int] = {}
        for tender in self._tenders:
            if tender.left > 0:
                totals[tender.method] = totals.get(tender.method, 0) + tender.left
        return totals
