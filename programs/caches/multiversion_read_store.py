"""Read a key-value store as of an earlier commit.

`Versions()` starts at version 0. `commit(changes)` applies a dict, where None deletes
a key, and returns the next version number. Empty changes return the current version
without making a new one.

`read(key, at=None)` gives the key's value as of version `at` (default: the latest), or
None if it had none. A version that is in the future, or below the vacuum horizon
(initially 0), raises LookupError.

`vacuum(horizon)` moves the horizon there, clamped between the present horizon and the
latest version. For each key it discards every record older than the newest one at or
before the horizon, deletions being records too, and returns the number discarded.

>>> v = Versions(); v.commit({"a": 1}), v.commit({"a": 2}), v.read("a"), v.read("a", 1)
>>> v = Versions(); v.commit({"a": 1}); v.commit({"a": None}); v.read("a")
>>> v = Versions(); [v.commit({"a": n}) for n in (5, 6, 7)]; v.vacuum(2), v.read("a", 2)
>>> v = Versions(); v.commit({"a": 1}), v.commit({}), v.read("a", 0), v.read("b")
>>> v = Versions(); v.commit({"a": 1}); v.read("a", 2)
>>> v = Versions(); v.commit({"a": 1}); v.vacuum(1); v.vacuum(0); v.read("a", 0)
>>> v = Versions(); v.commit({"a": 1}); v.commit({"b": 2}); v.vacuum(9), v.read("a")
>>> v = Versions(); v.commit({"a": 1}); v.commit({"b": 2}); v.vacuum(1), v.read("b")
>>> v = Versions(); [v.commit({"a": n, "b": n}) for n in (1, 2)]; (
...     v.vacuum(2), v.vacuum(2))
>>> Versions().read("a", -1)
"""

from bisect import bisect_right


def _visible(records, version):
    return bisect_right(records, version, key=lambda record: record[0])


class Versions:
    def __init__(self):
        self._history = {}
        self._latest = 0
        self._horizon = 0

    def commit(self, changes):
        if changes:
            self._latest += 1
        for key, value in changes.items():
            self._history.setdefault(key, []).append((self._latest, value))
        return self._latest

    def read(self, key, at=None):
        if at is not None and at > self._latest:
            raise LookupError("version is not committed yet")
        if at is not None and at < self._horizon:
            raise LookupError("version was vacuumed")
        if key not in self._history:
            return None
        records = self._history[key]
        count = len(records) if at is None else _visible(records, at)
        return records[count - 1][1] if count else None

    def vacuum(self, horizon):
        self._horizon = max(self._horizon, min(horizon, self._latest))
        discarded = 0
        for records in self._history.values():
            obsolete = max(0, _visible(records, self._horizon) - 1)
            del records[:obsolete]
            discarded += obsolete
        return discarded
