"""Capture money against a card authorization. Amounts are cents, times are days.

`Authorization(amount, day, tip_percent=0)` allows captures totalling the amount plus
that percentage of it, rounded down. It is open until 7 days after `day`, that last
day included, unless closed earlier.

`capture(amount, today, final=False)` records a capture and returns the total so far.
It raises RuntimeError if the authorization isn't open, otherwise ValueError for an
amount below 1 or a total over the allowance. A final capture closes it, as does the
third.

`held(today)` is the original amount less captures, never negative, and 0 when not
open. `void(today)` closes it and returns what was held; it raises RuntimeError if
anything was captured. `history()` gives a new list of `(day, amount)` captures,
oldest first.

>>> a = Authorization(1000, 1); a.capture(400, 2), a.capture(100, 3), a.held(3)
>>> a = Authorization(1000, 1); a.capture(400, 2, True), a.held(2), a.history()
>>> a = Authorization(800, 1); a.void(3), a.held(3)
>>> a = Authorization(999, 1, 20); a.capture(1198, 8), a.held(8)
>>> a = Authorization(999, 1, 20); a.capture(1000, 2); a.capture(199, 2)
>>> Authorization(500, 1).capture(501, 1)
>>> Authorization(500, 1).capture(100, 9)
>>> Authorization(500, 1).capture(0, 2)
>>> a = Authorization(90, 1); [(a.capture(n, 2), a.held(2)) for n in (1, 2, 3)]
>>> a = Authorization(90, 1); a.capture(5, 1); a.void(2)
>>> a = Authorization(90, 1); a.capture(5, 1); a.history().clear(); a.history()
>>> Authorization(90, 1).void(9)
"""

VALID_DAYS = 7
MAX_CAPTURES = 3


class Authorization:
    def __init__(self, amount, day, tip_percent=0):
        self._amount = amount
        self._allowance = amount + amount * tip_percent // 100
        self._last_day = day + VALID_DAYS
        self._captures = []
        self._closed = False

    def _is_open(self, today):
        return not self._closed and today <= self._last_day

    def _captured(self):
        return sum(amount for _, amount in self._captures)

    def capture(self, amount, today, final=False):
        if not self._is_open(today):
            raise RuntimeError("authorization is not open")
        if amount < 1:
            raise ValueError("amount must be positive")
        if self._captured() + amount > self._allowance:
            raise ValueError("over the authorized amount")
        self._captures.append((today, amount))
        if final or len(self._captures) >= MAX_CAPTURES:
            self._closed = True
        return self._captured()

    def held(self, today):
        if not self._is_open(today):
            return 0
        return max(self._amount - self._captured(), 0)

    def void(self, today):
        if self._captures:
            raise RuntimeError("already captured")
        released = self.held(today)
        self._closed = True
        return released

    def history(self):
        return list(self._captures)
