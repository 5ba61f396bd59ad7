"""Track a year's leave. Days are integers, and day 0 is a Monday.

`entitlement(service_years, months=12, carried=0)` is 20 days plus one for every 2 full
years of service, 25 at most, scaled by months/12 and rounded up, plus at most 5 carried
days. Months outside 1 to 12 inclusive raise ValueError.

`Account(days, holidays=())` starts with that allowance and its own copy of the
holidays. `request(first, last, today)` books the Monday-to-Friday non-holiday days in
that inclusive range and returns "approved". A backwards range raises ValueError.
Otherwise it books nothing and returns the first that applies of: "notice" if the days
from `today` to `first` are fewer than twice the days needed; "overlap" if one is
already booked; "balance" if too few remain.

`sick(first, last)` gives back the booked days in that inclusive range and returns them
in ascending order. `remaining()` is the allowance not booked.

>>> entitlement(5), entitlement(3, 7, 2)
>>> a = Account(20); a.request(14, 22, 0), a.remaining()
>>> a = Account(20); a.request(14, 18, 0); a.sick(15, 17), a.remaining()
>>> entitlement(0, 1), entitlement(10), entitlement(14, 12, 6)
>>> entitlement(1, 0)
>>> entitlement(1, 13)
>>> a = Account(9); a.request(7, 9, 2), a.request(7, 9, 1), a.request(9, 10, 0)
>>> a = Account(2); a.request(14, 16, 0), a.request(14, 15, 0), a.request(16, 16, 0)
>>> h = [15]; a = Account(5, h); h.append(16); a.request(14, 16, 0), a.remaining()
>>> Account(5).request(9, 8, 0)
>>> a = Account(0); a.request(5, 6, 5), a.sick(0, 9)
"""

import math


def entitlement(service_years: int, months: int = 12, carried: int = 0) -> int:
    if not 1 <= months <= 12:
        raise ValueError("bad number of months")
    yearly = min(20 + service_years // 2, 25)
    return math.ceil(yearly * months / 12) + min(carried, 5)


class Account:
    def __init__(self, days: int, holidays=()):
        self._allowance = days
        self._holidays = set(holidays)
        self._booked: set[int] = set()

    def remaining(self) -> int:
        return self._allowance - len(self._booked)

    def request(self, first: int, last: int, today: int) -> str:
        if last < first:
            raise ValueError("range is backwards")
        needed = {day for day in range(first, last + 1) if day % 7 < 5}
        needed -= self._holidays
        if first - today < 2 * len(needed):
            return "notice"
        if needed & self._booked:
            return "overlap"
        if len(needed) > self.remaining():
            return "balance"
        self._booked |= needed
        return "approved"

    def sick(self, first: int, last: int) -> list[int]:
        returned = sorted(day for day in self._booked if first <= day <= last)
        self._booked.difference_update(returned)
        return returned
