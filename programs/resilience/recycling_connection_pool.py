"""Lend out numbered database connections.

`Pool(size, max_idle=30, max_uses=3)` starts with none. `acquire(now)` first closes the
connections idle for more than `max_idle` seconds. It then lends the most recently
released idle one, or opens a new one, numbered 1, 2, ... without reuse. If `size` are
already lent it raises RuntimeError.

`release(conn, now, broken=False)` takes a connection back and returns True if it is
kept for reuse. It is closed instead, giving False, if it is broken or has been lent
`max_uses` times. Releasing one that is not on loan raises KeyError. `stats()` gives the
numbers of lent, idle and closed connections.

>>> p = Pool(2); p.acquire(0), p.acquire(0), p.release(1, 5), p.acquire(6), p.stats()
>>> p = Pool(2); p.acquire(0); p.release(1, 2, True), p.acquire(3), p.stats()
>>> p = Pool(3); p.acquire(0); p.acquire(0); [p.release(c, 1) for c in (1, 2)]; (
...     p.acquire(2), p.stats())
>>> p = Pool(1); p.acquire(0); p.release(1, 5); p.acquire(35), p.stats()
>>> p = Pool(1); p.acquire(0); p.release(1, 5); p.acquire(36), p.stats()
>>> p = Pool(1); [p.release(p.acquire(t), t) for t in range(4)], p.stats()
>>> p = Pool(1, 5, 1); p.release(p.acquire(0), 1), p.stats()
>>> p = Pool(1); p.acquire(0); p.acquire(1)
>>> p = Pool(1); p.acquire(0); p.release(1, 1); p.release(1, 2)
>>> Pool(4).stats()
"""


class Pool:
    def __init__(self, size: int, max_idle: int = 30, max_uses: int = 3):
        self.size = size
        self.max_idle = max_idle
        self.max_uses = max_uses
        self._idle: list[tuple[int, int, int]] = []
        self._lent: dict[int, int] = {}
        self._opened = 0

    def acquire(self, now: int) -> int:
        self._idle = [
            (conn, uses, since)
            for conn, uses, since in self._idle
            if now - since <= self.max_idle
        ]
        if len(self._lent) >= self.size:
            raise RuntimeError("pool is exhausted")
        if self._idle:
            conn, uses, _ = self._idle.pop()
        else:
            self._opened += 1
            conn, uses = self._opened, 0
        self._lent[conn] = uses + 1
        return conn

    def release(self, conn: int, now: int, broken: bool = False) -> bool:
        uses = self._lent.pop(conn, None)
        if uses is None:
            raise KeyError(conn)
        if broken:
            return False
        if uses >= self.max_uses:
            return False
        self._idle.append((conn, uses, now))
        return True

    def stats(self) -> tuple[int, int, int]:
        lent, idle = len(self._lent), len(self._idle)
        return lent, idle, self._opened - lent - idle
