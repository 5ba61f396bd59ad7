"""Stop calling a dependency that keeps failing.

`Breaker(threshold, cooldown=10)` starts "closed" and opens on `threshold` failures in a
row. It is "open" until the cooldown has fully passed, then "half-open". There, two
successes close it and restore the original cooldown and a clean failure count. One
failure instead reopens it, forgets those successes and doubles the current cooldown,
up to 4 times the original.

`state(now)` gives the state. `record(ok, now)` notes a result and returns the state
after it; results are ignored while open. `retry_in(now)` gives the seconds until an
open breaker turns half-open, and otherwise 0. A threshold or cooldown below 1 raises
ValueError.

>>> b = Breaker(2); b.record(False, 0), b.record(False, 1), b.retry_in(4)
>>> b = Breaker(2); [b.record(ok, 0) for ok in (False, True, False)]
>>> b = Breaker(1); b.record(False, 0), b.record(True, 12), b.record(True, 13)
>>> b = Breaker(1); b.record(False, 5); b.state(14), b.state(15), b.retry_in(20)
>>> b = Breaker(1); b.record(False, 0); b.record(False, 5), b.retry_in(5)
>>> b = Breaker(1); [(b.record(False, t), b.retry_in(t)) for t in (0, 10, 30, 70)]
>>> b = Breaker(1); [b.record(ok, t) for ok, t in ((0, 0), (1, 10), (0, 11), (1, 31))]
>>> b = Breaker(1, 1); [b.record(ok, t) for ok, t in ((0, 0), (0, 1), (1, 3), (1, 3),
...     (0, 4))], b.retry_in(4)
>>> b = Breaker(2, 1); [b.record(ok, t) for t, ok in enumerate((0, 0, 1, 1, 0))]
>>> Breaker(3).retry_in(0)
>>> Breaker(0).state(0)
>>> Breaker(1, 0).state(0)
"""


class Breaker:
    def __init__(self, threshold, cooldown=10):
        if threshold < 1 or cooldown < 1:
            raise ValueError("threshold and cooldown must be positive")
        self._threshold = threshold
        self._base = cooldown
        self._close()

    def _close(self):
        self._cooldown = self._base
        self._open_until = None
        self._failures = 0
        self._successes = 0

    def state(self, now):
        if self._open_until is None:
            return "closed"
        return "open" if now < self._open_until else "half-open"

    def record(self, ok, now):
        state = self.state(now)
        if state == "closed":
            self._failures = 0 if ok else self._failures + 1
            if self._failures >= self._threshold:
                self._open_until = now + self._cooldown
        elif state == "half-open" and ok:
            self._successes += 1
            if self._successes >= 2:
                self._close()
        elif state == "half-open":
            self._successes = 0
            self._cooldown = min(self._cooldown * 2, self._base * 4)
            self._open_until = now + self._cooldown
        return self.state(now)

    def retry_in(self, now):
        return self._open_until - now if self.state(now) == "open" else 0
