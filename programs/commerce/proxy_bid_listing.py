"""Run an auction listing with automatic bidding. Money is cents, time is minutes.

`step(price)` is 5 below 100, 25 below 1000 and 100 from there on.

`Listing(start, ends, reserve=0)` shows the price `start` at first.
`bid(user, maximum, now)` returns `(leader, price)`. At or after the end it raises
RuntimeError. Otherwise it raises ValueError if the user already leads, or if the
maximum is under `start` (first bid) or under the price plus its step (later bids).
The highest maximum leads, the earlier on a tie. The first bid leaves the price alone;
after a later one it is the losing maximum plus that maximum's step, but no more than
the leader's maximum. An accepted bid pushes the end to at least 5 minutes after `now`.

`result(now)` is "open" before the end; then `(winner, price)`, or None if nobody bid
or the price is under the reserve.

>>> a = Listing(50, 60); a.bid("ann", 500, 1), a.bid("bo", 200, 2), a.result(60)
>>> a = Listing(50, 60); a.bid("ann", 90, 1); a.bid("bo", 400, 2), a.result(59)
>>> step(99), step(100), step(999), step(1000)
>>> a = Listing(50, 60); a.bid("ann", 300, 1); a.bid("bo", 300, 2)
>>> a = Listing(50, 60); a.bid("ann", 50, 1); a.bid("bo", 55, 2)
>>> a = Listing(50, 60); a.bid("ann", 80, 1); a.bid("bo", 54, 2)
>>> a = Listing(50, 60); a.bid("ann", 80, 1); a.bid("ann", 200, 2)
>>> Listing(50, 60).bid("ann", 49, 1)
>>> Listing(50, 60).bid("ann", 70, 60)
>>> a = Listing(50, 60, 50); a.bid("ann", 70, 59); a.result(63), a.result(64)
>>> a = Listing(50, 60, 51); a.bid("ann", 70, 1); a.result(60), Listing(5, 9).result(9)
"""


def step(price):
    if price < 100:
        return 5
    return 25 if price < 1000 else 100


class Listing:
    def __init__(self, start, ends, reserve=0):
        self._price = start
        self._ends = ends
        self._reserve = reserve
        self._leader = None
        self._maximum = None

    def _lowest_bid(self):
        if self._leader is None:
            return self._price
        return self._price + step(self._price)

    def bid(self, user, maximum, now):
        if now >= self._ends:
            raise RuntimeError("listing has ended")
        if user == self._leader:
            raise ValueError("already leading")
        if maximum < self._lowest_bid():
            raise ValueError("bid too low")
        if self._leader is None:
            self._leader, self._maximum = user, maximum
        else:
            losing = min(maximum, self._maximum)
            if maximum > self._maximum:
                self._leader, self._maximum = user, maximum
            self._price = min(losing + step(losing), self._maximum)
        self._ends = max(self._ends, now + 5)
        return self._leader, self._price

    def result(self, now):
        if now < self._ends:
            return "open"
        if self._leader is None or self._price < self._reserve:
            return None
        return self._leader, self._price
