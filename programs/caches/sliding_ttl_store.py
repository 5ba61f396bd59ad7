"""Keep values alive while they are being read.

In `Store(idle, lifetime)` an entry is expired once at least `idle` seconds have
passed since its last use, or `lifetime` seconds since it was put. ValueError is
raised unless 0 < idle <= lifetime.

`put(key, value, now)` starts both periods afresh and returns whether it replaced a
live entry. `get(key, now, touch=True)` returns the value, or None if it is missing
or expired. A successful read counts as a use unless `touch` is false; the time of
last use never moves backwards. `remaining(key, now)` gives the seconds until expiry,
or 0 for a missing or expired key. Only `sweep(now)` removes expired entries; it
returns their keys, sorted.

>>> s = Store(10, 30); s.put("a", 7, 2), s.get("a", 8), s.remaining("a", 9)
>>> s = Store(10, 30); s.put("a", 7, 0); s.put("b", 8, 5); s.sweep(12), s.sweep(15)
>>> s = Store(10, 30); s.put("a", 1, 0), s.put("a", 2, 9), s.put("a", 3, 19)
>>> s = Store(10, 30); s.put("a", 7, 0); s.get("a", 9, False), s.get("a", 10)
>>> s = Store(10, 15); s.put("a", 7, 3); s.get("a", 12), s.get("a", 17), s.get("a", 18)
>>> s = Store(10, 30); s.put("a", 7, 5); s.get("a", 2), s.remaining("a", 6)
>>> s = Store(5, 5); s.get("x", 1), s.remaining("x", 1), s.sweep(1)
>>> s = Store(1, 5); s.put("b", 1, 0); s.put("a", 2, 0); s.remaining("a", 4), s.sweep(4)
>>> Store(0, 5).sweep(0)
>>> Store(6, 5).sweep(0)
"""

from dataclasses import dataclass


@dataclass
class Entry:
    value: object
    created: int
    used: int


class Store:
    def __init__(self, idle: int, lifetime: int):
        if not 0 < idle <= lifetime:
            raise ValueError("idle must be positive and within the lifetime")
        self.idle = idle
        self.lifetime = lifetime
        self._entries: dict[str, Entry] = {}

    def remaining(self, key: str, now: int) -> int:
        entry = self._entries.get(key)
        if entry is None:
            return 0
        expires = min(entry.used + self.idle, entry.created + self.lifetime)
        return max(0, expires - now)

    def put(self, key: str, value: object, now: int) -> bool:
        replaced = self.remaining(key, now) > 0
        self._entries[key] = Entry(value, now, now)
        return replaced

    def get(self, key: str, now: int, touch: bool = True) -> object:
        if self.remaining(key, now) == 0:
            return None
        entry = self._entries[key]
        if touch:
            entry.used = max(entry.used, now)
        return entry.value

    def sweep(self, now: int) -> list[str]:
        expired = sorted(k for k in self._entries if self.remaining(k, now) == 0)
        for key in expired:
            del self._entries[key]
        return expired
