"""Enforce a storage quota with soft and hard limits. Days are integers.

`Quota(soft, hard, grace=7)` holds no files; `soft` above `hard` raises ValueError.
`used()` is the total size of the files.

`write(name, size, today)` creates or replaces a file and returns True, or changes
nothing and returns False. A negative size raises ValueError. A write that doesn't
increase usage always succeeds. Any other is refused if usage would exceed `hard`, or
if the quota is locked.

A grace period starts on the day usage goes above `soft`, and is cleared as soon as
usage is at or below it again. `locked(today)` is True from `grace` days after that
start. `delete(name)` returns the size freed; an unknown name raises KeyError.

>>> q = Quota(10, 20); q.write("a", 8, 1), q.write("b", 13, 1), q.used()
>>> q = Quota(10, 20); q.write("a", 11, 1); q.locked(7), q.locked(8), q.write("b", 1, 8)
>>> q = Quota(10, 20); q.write("a", 15, 1); q.delete("a"), q.locked(30), q.used()
>>> q = Quota(10, 10); q.write("a", 4, 1), q.write("a", 10, 1), q.locked(99)
>>> q = Quota(5, 20, 2); q.write("a", 6, 0); q.write("b", 1, 1), q.locked(2)
>>> q = Quota(5, 20, 2); q.write("a", 9, 0); [q.write("a", n, 4) for n in (9, 7, 8)]
>>> q = Quota(5, 20, 2); q.write("a", 9, 0); q.write("a", 5, 4), q.locked(4)
>>> q = Quota(5, 20, 2); q.write("a", 9, 0); q.write("b", 0, 3); [
...     q.delete("b"), q.locked(3)]
>>> Quota(11, 10)
>>> Quota(5, 9).write("a", -1, 0)
>>> Quota(5, 9).delete("a")
"""


class Quota:
    def __init__(self, soft, hard, grace=7):
        if soft > hard:
            raise ValueError("soft limit above hard limit")
        self._soft = soft
        self._hard = hard
        self._grace = grace
        self._files = {}
        self._over_since = None

    def used(self):
        return sum(self._files.values())

    def locked(self, today):
        if self._over_since is None:
            return False
        return today - self._over_since >= self._grace

    def write(self, name, size, today):
        growth = size - self._files.get(name, 0)
        if size < 0:
            raise ValueError("negative size")
        if growth > 0 and self.used() + growth > self._hard:
            return False
        if growth > 0 and self.locked(today):
            return False
        self._files[name] = size
        if self.used() <= self._soft:
            self._over_since = None
        elif self._over_since is None:
            self._over_since = today
        return True

    def delete(self, name):
        freed = self._files.pop(name)
        if self.used() <= self._soft:
            self._over_since = None
        return freed
