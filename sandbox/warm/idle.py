"""The idle nurseries, within one budget however many repositories there are."""

import threading

from cachetools import LRUCache

from code_review_env.sandbox.warm.nursery import Nursery

MOST_NURSERIES = 32
NURSERY_BYTES = 512 << 20
_REMEMBERED_FAILURES = 4096


class Nurseries:
    def __init__(self) -> None:
        self.most = MOST_NURSERIES
        self._lock = threading.Lock()
        self._idle: list[tuple[str, Nursery]] = []  # the longest unused first
        self._unfit: LRUCache[str, bool] = LRUCache(_REMEMBERED_FAILURES)

    def take(self, key: str) -> Nursery | None:
        with self._lock:
            found = [at for at, (other, _) in enumerate(self._idle) if other == key]
            return self._idle.pop(found[-1])[1] if found else None

    def put_back(self, key: str, nursery: Nursery) -> None:
        surplus = []
        with self._lock:
            (idle := self._idle).append((key, nursery))
            while len(idle) > self.most or sum(n.size for _, n in idle) > NURSERY_BYTES:
                surplus.append(idle.pop(0)[1])
        for oldest in surplus:
            oldest.close()

    def take_all(self) -> list[Nursery]:
        with self._lock:
            idle, self._idle = self._idle, []
        return [nursery for _, nursery in idle]

    def abandon(self) -> None:
        """In a forked copy of the server, where another thread may have held the lock."""
        for _, nursery in self._idle:
            nursery.abandon()

    def is_unfit(self, key: str) -> bool:
        with self._lock:
            return key in self._unfit

    def note_unfit(self, key: str) -> None:
        with self._lock:
            self._unfit[key] = True
