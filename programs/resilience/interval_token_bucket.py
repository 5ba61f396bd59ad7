"""Throttle with whole tokens that arrive at fixed ticks.

`Bucket(capacity, interval)` is full at time 0 and gains one token at every multiple of
`interval`; tokens beyond the capacity are lost. Both must be at least 1, else
ValueError.

`take(cost, now)` spends the tokens and returns 0 if there are enough. Otherwise it
spends nothing and returns the time to wait until there will be. It raises ValueError
for a cost below 1 or above the capacity, or if `now` is before that of the last valid
`take`. `level(now)` gives the tokens available without changing anything; for an
earlier time it adds none. `refund(count)` puts tokens back as of the last `take`, up to
the capacity, and returns how many fitted; a negative count is treated as 0.

>>> b = Bucket(5, 10); b.take(3, 0), b.take(3, 4), b.level(4)
>>> b = Bucket(5, 10); b.take(5, 0); b.level(25), b.level(200)
>>> b = Bucket(5, 10); b.take(3, 0); b.refund(2), b.refund(2), b.level(0)
>>> b = Bucket(3, 10); b.take(3, 9), b.take(1, 9), b.take(1, 10), b.take(3, 12)
>>> b = Bucket(4, 10); b.take(2, 30); b.level(5), b.refund(-1), b.level(39)
>>> b = Bucket(1, 1); b.take(1, 0), b.take(1, 0), b.take(1, 1)
>>> b = Bucket(4, 10); b.take(1, 8); b.take(1, 7)
>>> Bucket(4, 10).take(5, 0)
>>> Bucket(4, 10).take(0, 0)
>>> Bucket(0, 10).level(0)
>>> Bucket(4, 0).level(0)
"""


class Bucket:
    def __init__(self, capacity: int, interval: int):
        if capacity < 1 or interval < 1:
            raise ValueError("capacity and interval must be positive")
        self.capacity = capacity
        self.interval = interval
        self._tokens = capacity
        self._updated = 0

    def level(self, now: int) -> int:
        ticks = now // self.interval - self._updated // self.interval
        return min(self.capacity, self._tokens + max(0, ticks))

    def take(self, cost: int, now: int) -> int:
        if cost < 1:
            raise ValueError("cost must be positive")
        if cost > self.capacity:
            raise ValueError("cost can never be met")
        if now < self._updated:
            raise ValueError("time went backwards")
        self._tokens = self.level(now)
        self._updated = now
        if cost <= self._tokens:
            self._tokens -= cost
            return 0
        shortfall = cost - self._tokens
        return shortfall * self.interval - now % self.interval

    def refund(self, count: int) -> int:
        accepted = min(max(count, 0), self.capacity - self._tokens)
        self._tokens += accepted
        return accepted
