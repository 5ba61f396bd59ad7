"""Book parties into a workshop with a waiting list.

`Workshop(seats, max_waiting=2)` starts empty. `join(name, size=1)` returns "booked" if
the party fits the free seats and nobody is waiting. Otherwise it joins the back of the
queue and gets "waiting", or gets "full" if `max_waiting` parties already wait. A name
already booked or waiting, or a size outside 1 to `seats` inclusive, raises ValueError.

`leave(name)` removes a booked or waiting party; an unknown name raises KeyError. Then
waiting parties are booked from the front for as long as the front one fits: nobody is
overtaken. It returns the names promoted, in order.

`free()` is the number of unbooked seats. `position(name)` is 0 for a booked party, the
place in the queue counting from 1 for a waiting one, and None for others.

>>> w = Workshop(4); w.join("a", 3), w.join("b", 2), w.join("c"), w.free()
>>> w = Workshop(3); w.join("a", 3); w.join("b", 2); w.join("c"); w.leave("a"), w.free()
>>> w = Workshop(1); [w.join(n) for n in "abcd"], [w.position(n) for n in "abcd"]
>>> w = Workshop(3); w.join("a"); w.join("x"); w.join("b", 3); w.join("c"); w.leave("a")
>>> w = Workshop(3); w.join("a"); w.join("b", 3); w.join("c"); w.leave("b"), w.free()
>>> w = Workshop(1, 0); w.join("a"), w.join("b"), w.leave("a")
>>> w = Workshop(2); w.join("a"); w.join("a")
>>> w = Workshop(1); w.join("a"); w.join("b"); w.join("b")
>>> Workshop(2).join("a", 0)
>>> Workshop(2).join("a", 3)
>>> Workshop(2).leave("a")
"""


class Workshop:
    def __init__(self, seats, max_waiting=2):
        self._seats = seats
        self._max_waiting = max_waiting
        self._booked = {}
        self._waiting = {}

    def free(self):
        return self._seats - sum(self._booked.values())

    def join(self, name, size=1):
        if name in self._booked or name in self._waiting:
            raise ValueError("already registered")
        if not 1 <= size <= self._seats:
            raise ValueError("bad party size")
        if not self._waiting and size <= self.free():
            self._booked[name] = size
            return "booked"
        if len(self._waiting) >= self._max_waiting:
            return "full"
        self._waiting[name] = size
        return "waiting"

    def leave(self, name):
        if name in self._booked:
            del self._booked[name]
        else:
            del self._waiting[name]
        promoted = []
        for party, size in list(self._waiting.items()):
            if size > self.free():
                break
            self._booked[party] = self._waiting.pop(party)
            promoted.append(party)
        return promoted

    def position(self, name):
        if name in self._booked:
            return 0
        try:
            return list(self._waiting).index(name) + 1
        except ValueError:
            return None
