"""Commit a partition's offset safely when work finishes out of order.

`Cursor(start=0, span=4)` has committed, and will next fetch, offset `start`.
`fetch(count, end)` hands out up to `count` consecutive offsets below `end`, never
reaching `span` or more beyond the committed offset. A count below 1 raises ValueError.

`done(offset)` marks work finished and returns the committed offset: the lowest one not
yet finished. Repeating it, or naming an offset below the committed one, is harmless; an
offset not yet handed out raises ValueError. `rewind()` forgets all uncommitted work so
that it is fetched again, and returns the handed-out offsets that were unfinished,
ascending. `lag(end)` is how far the committed offset is below `end`, at least 0.

>>> c = Cursor(); c.fetch(3, 10), c.done(1), c.done(0), c.lag(10)
>>> c = Cursor(5); c.fetch(9, 20), c.fetch(1, 20), c.done(5), c.fetch(9, 20)
>>> c = Cursor(); c.fetch(3, 10); c.done(1); c.rewind(), c.fetch(2, 10), c.done(0)
>>> c = Cursor(3); c.fetch(4, 5), c.fetch(4, 2), c.fetch(1, 9)
>>> c = Cursor(); c.fetch(2, 9); c.done(0), c.done(0), c.rewind()
>>> c = Cursor(7, 1); c.fetch(3, 20), c.done(2), c.done(7)
>>> Cursor(7).lag(7), Cursor(7).lag(3), Cursor().rewind()
>>> c = Cursor(); c.fetch(2, 9); c.done(2)
>>> Cursor().fetch(0, 5)
>>> c = Cursor(); c.fetch(4, 9); [c.done(n) for n in (3, 2, 2, 0, 1)]
"""


class Cursor:
    def __init__(self, start=0, span=4):
        self._committed = start
        self._next = start
        self._span = span
        self._finished = set()

    def fetch(self, count, end):
        if count < 1:
            raise ValueError("count must be positive")
        stop = min(self._next + count, end, self._committed + self._span)
        offsets = list(range(self._next, stop))
        self._next += len(offsets)
        return offsets

    def done(self, offset):
        if offset >= self._next:
            raise ValueError("offset was never fetched")
        if offset >= self._committed:
            self._finished.add(offset)
        while self._committed in self._finished:
            self._finished.remove(self._committed)
            self._committed += 1
        return self._committed

    def rewind(self):
        handed_out = range(self._committed, self._next)
        unfinished = [offset for offset in handed_out if offset not in self._finished]
        self._finished.clear()
        self._next = self._committed
        return unfinished

    def lag(self, end):
        return max(0, end - self._committed)
