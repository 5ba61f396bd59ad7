"""Hold thumbnails within a byte budget.

`Thumbnails(budget)` records sizes by name. `add(name, size)` stores or replaces an
entry as the most recently used, evicts other entries, least recently used first,
until the total is at most the budget, and returns the evicted names in that order.
An empty name, or a size below 1, raises ValueError. A size above half the budget
(rounded down) is refused: nothing changes and the result is None.

`hit(name)` returns the size and makes the entry the most recently used; a miss gives
None. `resize(budget)` changes the budget, then evicts and reports in the same way; a
negative budget raises ValueError. `usage()` gives the total bytes and the names,
most recently used first.

>>> t = Thumbnails(100); t.add("a", 40), t.add("b", 40), t.add("c", 30), t.usage()
>>> t = Thumbnails(100); t.add("a", 40); t.add("b", 30); t.hit("a"), t.usage()
>>> t = Thumbnails(100); t.add("a", 40); t.add("b", 30); t.resize(35), t.usage()
>>> t = Thumbnails(100); t.add("a", 50), t.add("b", 50), t.add("c", 1), t.usage()
>>> t = Thumbnails(101); t.add("a", 20), t.add("a", 51), t.usage()
>>> t = Thumbnails(60); t.add("a", 20); t.add("b", 9); t.add("a", 30), t.usage()
>>> t = Thumbnails(60); t.add("b", 20); t.add("a", 9); t.resize(0), t.hit("a")
>>> Thumbnails(10).add("", 2)
>>> Thumbnails(10).add("a", 0)
>>> Thumbnails(10).resize(-1)
"""

from collections import OrderedDict


class Thumbnails:
    def __init__(self, budget):
        self.budget = budget
        self._sizes = OrderedDict()
        self._total = 0

    def add(self, name, size):
        if not name:
            raise ValueError("name is required")
        if size < 1:
            raise ValueError("size must be positive")
        if size > self.budget // 2:
            return None
        self._total -= self._sizes.pop(name, 0)
        self._sizes[name] = size
        self._total += size
        return self._evict()

    def hit(self, name):
        if name not in self._sizes:
            return None
        self._sizes.move_to_end(name)
        return self._sizes[name]

    def resize(self, budget):
        if budget < 0:
            raise ValueError("budget must not be negative")
        self.budget = budget
        return self._evict()

    def usage(self):
        return self._total, list(reversed(self._sizes))

    def _evict(self):
        evicted = []
        while self._total > self.budget:
            name, size = self._sizes.popitem(last=False)
            self._total -= size
            evicted.append(name)
        return evicted
