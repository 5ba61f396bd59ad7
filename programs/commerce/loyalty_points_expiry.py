"""Run a loyalty card. Days are integers and never go backwards.

`Card()` starts empty. `multiplier()` is 3 once lifetime spending reaches 50000 cents,
2 once it reaches 20000, and 1 before. `purchase(cents, day)` returns the points
earned: whole hundreds of cents times the multiplier held before this purchase.
Negative cents raise ValueError. Points are usable for 365 days: those earned on day 0
are gone on day 365. `points(day)` is the usable total.

`redeem(points, day)` spends the oldest usable points first and returns their value, 2
cents each. It raises ValueError, changing nothing, unless the number is at least 100,
a multiple of 50 and no more than the usable total. Redeeming doesn't affect lifetime
spending.

>>> c = Card(); c.purchase(12599, 1), c.purchase(800, 2), c.points(3)
>>> c = Card(); c.purchase(18000, 1); c.redeem(150, 5), c.points(5)
>>> c = Card(); c.purchase(20000, 1), c.purchase(1050, 2), c.multiplier()
>>> c = Card(); [(c.purchase(n, 1), c.multiplier()) for n in (19999, 30000, 1, 0)]
>>> c = Card(); c.purchase(900, 0); c.points(364), c.points(365)
>>> c = Card(); c.purchase(8000, 0); c.purchase(7000, 9); c.redeem(100, 9); c.points(
...     365)
>>> c = Card(); c.purchase(5000, 0); c.purchase(10000, 9); c.redeem(100, 365), c.points(
...     365)
>>> Card().purchase(-1, 0)
>>> c = Card(); c.purchase(19000, 0); c.redeem(50, 1)
>>> c = Card(); c.purchase(19000, 0); c.redeem(120, 1)
>>> c = Card(); c.purchase(9900, 0); c.redeem(100, 1)
"""

LIFETIME_DAYS = 365


class Card:
    def __init__(self):
        self._spent = 0
        self._lots = []

    def _usable(self, day):
        return [lot for lot in self._lots if day < lot["expires"]]

    def multiplier(self):
        if self._spent >= 50000:
            return 3
        return 2 if self._spent >= 20000 else 1

    def purchase(self, cents, day):
        if cents < 0:
            raise ValueError("negative purchase")
        earned = cents // 100 * self.multiplier()
        self._spent += cents
        self._lots.append({"expires": day + LIFETIME_DAYS, "points": earned})
        return earned

    def points(self, day):
        return sum(lot["points"] for lot in self._usable(day))

    def redeem(self, points, day):
        if points < 100:
            raise ValueError("below the minimum")
        if points % 50 != 0:
            raise ValueError("not a multiple of 50")
        if points > self.points(day):
            raise ValueError("not enough points")
        needed = points
        for lot in self._usable(day):
            used = min(lot["points"], needed)
            lot["points"] -= used
            needed -= used
        return points * 2
