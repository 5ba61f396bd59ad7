"""Keep an account's photo uploads within its storage allowance.

`Allowance(limit)` starts with nothing used. `upload(data, write)` calls `write(data)`
and returns True, or returns False without writing if the bytes would take usage past
the limit. Empty data raises ValueError. If `write` raises, the error is passed on and
the bytes are not counted. `remaining()` gives the bytes still free.

The account holder can start many uploads at once, each on its own thread, and `write`
is slow. Uploads must be able to write side by side, yet the bytes stored must never
exceed the limit.

>>> a = Allowance(10); a.upload(b"abcd", len), a.remaining()
>>> a = Allowance(5); a.upload(b"abc", len), a.upload(b"abc", len), a.remaining()
>>> out = []; Allowance(3).upload(b"abc", out.append), out
>>> out = []; Allowance(3).upload(b"abcd", out.append), out
>>> Allowance(3).upload(b"", len)
>>> Allowance(3).upload(b"ab", lambda data: 1 // 0)
>>> Allowance(7).remaining()
>>> a = Allowance(2); [a.upload(b"x", len) for _ in range(3)]
"""

import threading


class Allowance:
    def __init__(self, limit: int):
        self.limit = limit
        self.used = 0
        self.lock = threading.Lock()

    def remaining(self) -> int:
        with self.lock:
            return self.limit - self.used

    def upload(self, data: bytes, write) -> bool:
        if not data:
            raise ValueError("empty upload")
        with self.lock:
            if self.used + len(data) > self.limit:
                return False
            self.used += len(data)
        try:
            write(data)
        except BaseException:
            with self.lock:
                self.used -= len(data)
            raise
        return True
