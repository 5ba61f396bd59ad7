"""Keep a double-entry journal.

`Journal()` starts empty with no period closed. Periods start at 1.
`post(period, legs)` stores a copy of `legs`, a dict of account to signed amount,
and returns the entry's number, counting from 1. A closed period (or one below 1)
raises PermissionError; after that, fewer than two legs, a zero leg, or legs not
summing to zero raise ValueError.

`close(period)` closes all periods up to and including that one, and never reopens
any. `reverse(number, period)` posts an entry's opposite in `period` and returns
the new number. An unknown number raises KeyError; an entry already successfully
reversed raises ValueError.

`balances(through=None)` sums each account over periods up to and including
`through` (all if None), as `(account, total)` pairs by name, omitting zero totals.

>>> j = Journal(); j.post(1, {"sales": -50, "cash": 50}), j.balances()
>>> j = Journal(); j.post(1, {"a": 5, "b": -5}); j.reverse(1, 2), j.balances()
>>> j = Journal(); j.post(2, {"a": 5, "b": -5}); j.reverse(1, 3); j.balances(2)
>>> j = Journal(); j.close(3); j.close(1); j.post(3, {"a": 1, "b": -1})
>>> j = Journal(); j.close(3); j.post(4, {"a": 3, "b": -1, "c": -2}), j.balances(0)
>>> Journal().post(1, {})
>>> Journal().post(1, {"a": 2, "b": -2, "c": 0})
>>> Journal().post(1, {"a": 2, "b": -3})
>>> j = Journal(); j.post(1, {"a": 1, "b": -1}); j.reverse(0, 1)
>>> j = Journal(); j.post(1, {"a": 1, "b": -1}); j.reverse(2, 1)
>>> j = Journal(); j.post(1, {"a": 1, "b": -1}); j.reverse(1, 1); j.reverse(1, 2)
>>> j = Journal(); x = {"a": 4, "b": -4}; j.post(1, x); x["a"] = 9; j.balances()
"""


class Journal:
    def __init__(self):
        self._entries = []
        self._reversed = set()
        self._closed = 0

    def post(self, period, legs):
        if period <= self._closed:
            raise PermissionError("period is closed")
        if len(legs) < 2:
            raise ValueError("an entry needs two legs")
        if 0 in legs.values():
            raise ValueError("zero leg")
        if sum(legs.values()) != 0:
            raise ValueError("entry does not balance")
        self._entries.append((period, dict(legs)))
        return len(self._entries)

    def close(self, period):
        self._closed = max(self._closed, period)

    def reverse(self, number, period):
        if not 1 <= number <= len(self._entries):
            raise KeyError(number)
        if number in self._reversed:
            raise ValueError("already reversed")
        _, legs = self._entries[number - 1]
        posted = self.post(period, {name: -amount for name, amount in legs.items()})
        self._reversed.add(number)
        return posted

    def balances(self, through=None):
        totals = {}
        for period, legs in self._entries:
            if through is not None and period > through:
                continue
            for name, amount in legs.items():
                totals[name] = totals.get(name, 0) + amount
        return sorted((name, total) for name, total in totals.items() if total)
