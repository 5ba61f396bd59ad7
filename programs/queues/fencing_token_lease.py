"""Grant one worker at a time a lease with a fencing token.

`Lease(max_hold=60)` starts free. `acquire(owner, now, ttl)` grants the lease until
`now + ttl`, when it is free again, and returns a new token: 1, 2, ... While the lease
is held, its holder gets the current token without any extension and anyone else gets
None. A ttl outside 1 to `max_hold` always raises ValueError.

`renew(token, now, ttl)` moves the expiry to `now + ttl`, but never earlier than it was
nor past `max_hold` after the grant, and returns the expiry. `release(token, now)` frees
the lease and returns the seconds it was held. Both raise PermissionError unless the
lease is held under that token. `holder(now)` gives the owner, or None when free.

>>> x = Lease(); x.acquire("a", 0, 10), x.acquire("b", 9, 10), x.acquire("b", 10, 10)
>>> x = Lease(); x.acquire("a", 5, 10); x.renew(1, 12, 10), x.holder(21), x.holder(22)
>>> x = Lease(); x.acquire("a", 3, 10); x.release(1, 7), x.acquire("a", 8, 1)
>>> x = Lease(); x.acquire("a", 0, 10), x.acquire("a", 5, 60), x.holder(10)
>>> x = Lease(); x.acquire("a", 4, 30); x.renew(1, 5, 2), x.renew(1, 20, 50)
>>> x = Lease(); x.acquire("a", 0, 10); x.renew(1, 10, 5)
>>> x = Lease(); x.acquire("a", 0, 5); x.acquire("b", 6, 5); x.release(1, 7)
>>> Lease().holder(0)
>>> Lease().acquire("a", 0, 0)
>>> Lease().acquire("a", 0, 61)
"""


class Lease:
    def __init__(self, max_hold=60):
        self.max_hold = max_hold
        self._owner = None
        self._token = 0
        self._granted = self._expires = None

    def holder(self, now):
        if self._owner is None or now >= self._expires:
            return None
        return self._owner

    def acquire(self, owner, now, ttl):
        if not 1 <= ttl <= self.max_hold:
            raise ValueError("ttl is out of range")
        if self.holder(now) == owner:
            return self._token
        if self.holder(now) is not None:
            return None
        self._owner = owner
        self._granted, self._expires = now, now + ttl
        self._token += 1
        return self._token

    def renew(self, token, now, ttl):
        self._verify(token, now)
        wanted = min(now + ttl, self._granted + self.max_hold)
        self._expires = max(self._expires, wanted)
        return self._expires

    def release(self, token, now):
        self._verify(token, now)
        self._owner = None
        return now - self._granted

    def _verify(self, token, now):
        if self.holder(now) is None or token != self._token:
            raise PermissionError("the lease is not held under this token")
