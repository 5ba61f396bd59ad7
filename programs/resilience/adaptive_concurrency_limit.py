"""Tune a concurrency limit from observed latency.

`Tuner(limit, low=2, high=20)` raises ValueError unless 1 <= low <= limit <= high.
`observe(latency, in_flight)` takes one sample and returns the new limit. A dropped
request (latency None) halves the limit. A latency above twice the baseline cuts it to
three quarters. Otherwise the limit grows by 1 if `in_flight` is at least half of it,
and else stays. Cuts round down, and the limit stays within `low` and `high`.

The baseline is the lowest of the previous 3 latencies, drops not counted; `baseline()`
gives it, or None before the first, when no latency counts as too slow.
`admits(in_flight, urgent=False)` says whether one more request fits within the limit,
which is 2 higher for urgent ones.

>>> t = Tuner(10); t.observe(40, 8), t.observe(50, 2), t.observe(200, 9)
>>> t = Tuner(11); t.observe(None, 5), t.observe(None, 5), t.observe(None, 5)
>>> t = Tuner(4); t.admits(3), t.admits(4), t.admits(5, True), t.admits(6, True)
>>> t = Tuner(10); t.observe(40, 4), t.observe(80, 5), t.observe(81, 9)
>>> t = Tuner(19); t.observe(5, 19), t.observe(5, 19)
>>> t = Tuner(8); [(t.observe(n, 0), t.baseline()) for n in (10, 15, 18, 25)]
>>> t = Tuner(8); t.baseline(), t.observe(0, 0), t.observe(1, 0), t.baseline()
>>> Tuner(1, 1, 1).observe(None, 0)
>>> Tuner(1).baseline()
>>> Tuner(21).baseline()
>>> Tuner(3, 0).baseline()
"""

from dataclasses import dataclass, field


@dataclass
class Tuner:
    limit: int
    low: int = 2
    high: int = 20
    _recent: list[int] = field(default_factory=list)

    def __post_init__(self):
        if not 1 <= self.low <= self.limit <= self.high:
            raise ValueError("limit is outside its bounds")

    def baseline(self) -> int | None:
        return min(self._recent, default=None)

    def _target(self, latency: int | None, in_flight: int) -> int:
        if latency is None:
            return self.limit // 2
        if self._recent and latency > 2 * self.baseline():
            return self.limit * 3 // 4
        if in_flight * 2 < self.limit:
            return self.limit
        return self.limit + 1

    def observe(self, latency: int | None, in_flight: int) -> int:
        self.limit = max(self.low, min(self.high, self._target(latency, in_flight)))
        if latency is not None:
            self._recent = [*self._recent, latency][-3:]
        return self.limit

    def admits(self, in_flight: int, urgent: bool = False) -> bool:
        return in_flight < self.limit + (2 if urgent else 0)
