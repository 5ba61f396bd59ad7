"""Delay writes to a backing dict.

`Buffer(backing, limit=2)` writes into the caller's own dict. `write(key, value, now)`
holds the value as pending; rewriting a pending key keeps its first time and its place
in line. Writing the value the backing already has just cancels anything pending for
that key. If more than `limit` keys are then pending, the first in line is written
through and its key returned; otherwise the result is None. An empty key or a None
value raises ValueError.

`read(key)` prefers the pending value and raises KeyError for an unknown key.
`flush(now, age=5)` writes through the keys pending for at least `age` seconds and
returns them in line order.

>>> d = {"a": 1}; b = Buffer(d); b.write("a", 2, 0), b.read("a"), d
>>> d = {}; b = Buffer(d); b.write("a", 1, 0); b.write("b", 2, 1); b.flush(5), d
>>> d = {}; b = Buffer(d); [b.write(k, 7, 0) for k in "cab"], d
>>> d = {}; b = Buffer(d); b.write("a", 1, 0); b.write("a", 2, 4); b.flush(5), d
>>> b = Buffer({}); [b.write(k, n, n) for n, k in enumerate("abac")], b.read("a")
>>> b = Buffer({"a": 1}); b.write("a", 2, 0); b.write("a", 1, 1); b.flush(9)
>>> b = Buffer({}); b.write("b", 0, 3); b.write("a", 1, 3); b.flush(3, 0), b.flush(9)
>>> Buffer({}).read("a")
>>> Buffer({}).write("", 1, 0)
>>> Buffer({}).write("a", None, 0)
"""


class Buffer:
    def __init__(self, backing, limit=2):
        self._backing = backing
        self._limit = limit
        self._pending = {}

    def write(self, key, value, now):
        if not key:
            raise ValueError("key is required")
        if value is None:
            raise ValueError("value is required")
        if self._backing.get(key) == value:
            self._pending.pop(key, None)
            return None
        since = self._pending[key][1] if key in self._pending else now
        self._pending[key] = (value, since)
        if len(self._pending) <= self._limit:
            return None
        oldest = next(iter(self._pending))
        self._write_through(oldest)
        return oldest

    def read(self, key):
        try:
            return self._pending[key][0]
        except KeyError:
            return self._backing[key]

    def flush(self, now, age=5):
        due = [key for key, (_, since) in self._pending.items() if now - since >= age]
        for key in due:
            self._write_through(key)
        return due

    def _write_through(self, key):
        value, _ = self._pending.pop(key)
        self._backing[key] = value
