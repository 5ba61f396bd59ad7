"""Put numbered events back in order.

`Resequencer(first=1, room=2)` expects number `first` next. `push(seq, event)` returns
the events that can now be delivered in unbroken order. Numbers already passed or
already waiting are ignored, giving an empty list. If more than `room` events are still
waiting after delivery, the missing numbers before the lowest one are given up as lost,
and delivery continues from there. A number more than 100 ahead of the expected one
raises OverflowError.

`close()` delivers everything that waits, in order, giving up all gaps between.
`status()` returns the expected number, the waiting numbers sorted, and the count of
lost numbers.

>>> r = Resequencer(); r.push(2, "b"), r.push(1, "a"), r.push(3, "c"), r.status()
>>> r = Resequencer(); r.push(4, "d"), r.push(3, "c"), r.push(7, "g"), r.status()
>>> r = Resequencer(); r.push(6, "f"); r.push(3, "c"); r.close(), r.status()
>>> r = Resequencer(); r.push(1, "a"), r.push(1, "x"), r.status()
>>> r = Resequencer(); r.push(2, "b"), r.push(2, "x"), r.push(1, "a")
>>> r = Resequencer(); r.push(5, "e"); r.push(4, "d"); r.push(1, "a"), r.status()
>>> r = Resequencer(10, 0); r.push(12, "c"), r.push(11, "b"), r.status()
>>> r = Resequencer(); r.push(101, "z"), r.status()
>>> Resequencer().push(102, "z")
>>> Resequencer().close()
"""

MAX_LEAD = 100


class Resequencer:
    def __init__(self, first=1, room=2):
        self._expected = first
        self._room = room
        self._waiting = {}
        self._lost = 0

    def push(self, seq, event):
        if seq < self._expected:
            return []
        if seq in self._waiting:
            return []
        if seq - self._expected > MAX_LEAD:
            raise OverflowError("sequence number is too far ahead")
        self._waiting[seq] = event
        ready = self._drain()
        if len(self._waiting) > self._room:
            ready += self._skip_gap()
        return ready

    def close(self):
        ready = []
        while self._waiting:
            ready.extend(self._skip_gap())
        return ready

    def status(self):
        return self._expected, sorted(self._waiting), self._lost

    def _drain(self):
        ready = []
        while self._expected in self._waiting:
            ready.append(self._waiting.pop(self._expected))
            self._expected += 1
        return ready

    def _skip_gap(self):
        lowest = min(self._waiting)
        self._lost += lowest - self._expected
        self._expected = lowest
        return self._drain()
