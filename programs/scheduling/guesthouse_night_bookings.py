"""Book a guesthouse's identical rooms. Days are integers.

A stay occupies the nights from its arrival day up to, but not including, its departure
day. `Guesthouse(rooms)` starts empty; `vacant(night)` is the number of free rooms.

`book(guest, arrive, depart)` takes one room and returns True, or changes nothing and
returns False if any night is full. It raises ValueError if the guest already has a
stay, or if the stay isn't 1 to 14 nights inclusive.

`extend(guest, nights=1)` moves the departure later, returning True or False in the
same way. Fewer than 1 extra night, or a total over 14, raises ValueError.

`cancel(guest, today)` frees the stay and returns the nights charged: none at least 7
days before arrival, one at least 1 day before, otherwise all. Both `extend` and
`cancel` first raise KeyError for a guest without a stay.

>>> g = Guesthouse(2); g.book("ann", 3, 5), [g.vacant(n) for n in (2, 3, 4, 5)]
>>> g = Guesthouse(1); g.book("a", 3, 6), g.book("b", 5, 8), g.book("b", 6, 7)
>>> g = Guesthouse(1); g.book("a", 10, 13); g.cancel("a", 4), g.vacant(10)
>>> g = Guesthouse(1); g.book("a", 1, 3); g.book("b", 4, 6); [g.extend("a"),
...     g.extend("a"), g.vacant(3)]
>>> g = Guesthouse(3); [g.book(n, 10, 24) for n in "abc"], [
...     g.cancel("a", 3), g.cancel("b", 9), g.cancel("c", 10)]
>>> Guesthouse(1).book("a", 3, 3)
>>> Guesthouse(1).book("a", 1, 16)
>>> g = Guesthouse(2); g.book("a", 1, 2); g.book("a", 5, 6)
>>> g = Guesthouse(1); g.book("a", 1, 3); g.extend("a", 12), g.vacant(14)
>>> g = Guesthouse(1); g.book("a", 1, 3); g.extend("a", 13)
>>> g = Guesthouse(1); g.book("a", 1, 3); g.extend("a", 0)
>>> Guesthouse(1).cancel("a", 1)
"""

MAX_NIGHTS = 14


class Guesthouse:
    def __init__(self, rooms):
        self._rooms = rooms
        self._stays = {}

    def vacant(self, night):
        taken = sum(1 for first, last in self._stays.values() if first <= night < last)
        return self._rooms - taken

    def _has_room(self, arrive, depart):
        return all(self.vacant(night) > 0 for night in range(arrive, depart))

    def book(self, guest, arrive, depart):
        if guest in self._stays:
            raise ValueError("guest already booked")
        if not 1 <= depart - arrive <= MAX_NIGHTS:
            raise ValueError("bad length of stay")
        if not self._has_room(arrive, depart):
            return False
        self._stays[guest] = (arrive, depart)
        return True

    def extend(self, guest, nights=1):
        arrive, depart = self._stays[guest]
        if nights < 1 or depart + nights - arrive > MAX_NIGHTS:
            raise ValueError("bad extension")
        if not self._has_room(depart, depart + nights):
            return False
        self._stays[guest] = (arrive, depart + nights)
        return True

    def cancel(self, guest, today):
        arrive, depart = self._stays.pop(guest)
        if arrive - today >= 7:
            return 0
        return 1 if today < arrive else depart - arrive
