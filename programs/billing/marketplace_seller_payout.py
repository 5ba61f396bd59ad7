"""Pay out a marketplace seller. Money is in cents, times are days.

`commission(price)` is 8 percent of the price, rounded up, at least 50 and at most
2000, but never more than the price. A price below 1 raises ValueError.

`Seller(hold_days=7)` starts with nothing. `sell(price, day)` returns the price less
commission; that becomes available `hold_days` after `day`, on that very day.
`chargeback(amount)` immediately takes the amount plus a 1500 fee from the available
balance, which may go negative. `balance(today)` is `(available, pending)` and changes
nothing.

`payout(today, instant=False)` pays out the whole available balance and returns the
sum sent. If under 2500 is available it returns 0 and changes nothing. An instant
payout sends 1 percent less (that fee is rounded down and isn't returned to the
balance).

>>> commission(1010)
>>> s = Seller(); s.sell(5000, 1), s.sell(1000, 5), s.balance(9)
>>> s = Seller(); s.sell(5000, 1); s.sell(900, 6); s.payout(10), s.balance(10)
>>> commission(1), commission(300), commission(25000), commission(40000)
>>> commission(0)
>>> s = Seller(); s.sell(4000, 1); s.balance(7), s.balance(8)
>>> s = Seller(0); s.sell(2718, 1), s.payout(1), s.payout(1)
>>> s = Seller(0); s.sell(2717, 1), s.payout(1), s.balance(1)
>>> s = Seller(2); s.sell(9999, 1); s.payout(3, True), s.balance(3)
>>> s = Seller(); s.chargeback(200); s.chargeback(1); s.balance(1), s.payout(1)
>>> s = Seller(1); s.chargeback(200); s.sell(9000, 1); s.payout(2), s.balance(2)
"""

from dataclasses import dataclass, field

CHARGEBACK_FEE = 1500
MIN_PAYOUT = 2500


def commission(price: int) -> int:
    if price < 1:
        raise ValueError("price must be positive")
    fee = (price * 8 + 99) // 100
    return min(max(fee, 50), 2000, price)


@dataclass
class Seller:
    hold_days: int = 7
    _debt: int = 0
    _earnings: list[tuple[int, int]] = field(default_factory=list)

    def sell(self, price: int, day: int) -> int:
        net = price - commission(price)
        self._earnings.append((day + self.hold_days, net))
        return net

    def chargeback(self, amount: int) -> None:
        self._debt += amount + CHARGEBACK_FEE

    def balance(self, today: int) -> tuple[int, int]:
        released = sum(net for ready, net in self._earnings if ready <= today)
        pending = sum(net for ready, net in self._earnings if ready > today)
        return released - self._debt, pending

    def payout(self, today: int, instant: bool = False) -> int:
        available, _ = self.balance(today)
        if available < MIN_PAYOUT:
            return 0
        self._earnings = [row for row in self._earnings if row[0] > today]
        self._debt = 0
        fee = available // 100 if instant else 0
        return available - fee
