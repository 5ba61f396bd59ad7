"""Collect documents into bulk requests.

`Batcher(max_items=3, max_bytes=20, linger=5)` holds one open batch of strings. Each
costs its UTF-8 length plus 1 for a newline. `max_items` below 1, `max_bytes` below 1 or
a negative `linger` raises ValueError.

`add(document, now)` returns the list of batches closed by the call. If the document
would take the open batch past `max_bytes`, that batch is closed first. The document is
then added, and its batch is closed if it has reached `max_items` or exactly
`max_bytes`. A document that costs more than `max_bytes` alone raises OverflowError.

`flush()` closes and returns the open batch, possibly empty. `poll(now)` does so only if
at least `linger` has passed since the batch's first document was added, and otherwise
returns [].

>>> b = Batcher(); b.add("a", 0), b.add("b", 1), b.add("c", 2), b.flush()
>>> b = Batcher(5, 8); b.add("abcd", 0), b.add("efg", 0), b.flush()
>>> b = Batcher(); b.add("a", 10); b.add("b", 13); b.poll(14), b.poll(15), b.poll(99)
>>> b = Batcher(5, 8); b.add("abc", 0), b.add("def", 0), b.add("g", 0)
>>> b = Batcher(); b.add("a", 0), b.add("x" * 19, 0)
>>> b = Batcher(5, 6, 2); b.add("abc", 0); b.add("def", 7); b.poll(8), b.poll(9)
>>> Batcher(1, 1, 0).add("", 0), Batcher(2, 3).add("é", 0)
>>> Batcher().add("x" * 20, 0)
>>> Batcher(0)
>>> Batcher(1, 0)
>>> Batcher(1, 5, -1)
"""


class Batcher:
    def __init__(self, max_items: int = 3, max_bytes: int = 20, linger: int = 5):
        if max_items < 1:
            raise ValueError("max_items must be positive")
        if max_bytes < 1:
            raise ValueError("max_bytes must be positive")
        if linger < 0:
            raise ValueError("negative linger")
        self.max_items = max_items
        self.max_bytes = max_bytes
        self.linger = linger
        self._batch: list[str] = []
        self._bytes = 0
        self._opened = None

    def add(self, document: str, now: int) -> list[list[str]]:
        cost = len(document.encode()) + 1
        if cost > self.max_bytes:
            raise OverflowError("document too large")
        closed = []
        if self._bytes + cost > self.max_bytes:
            closed.append(self.flush())
        if not self._batch:
            self._opened = now
        self._batch.append(document)
        self._bytes += cost
        if len(self._batch) == self.max_items or self._bytes == self.max_bytes:
            closed.append(self.flush())
        return closed

    def flush(self) -> list[str]:
        batch = self._batch
        self._batch = []
        self._bytes = 0
        return batch

    def poll(self, now: int) -> list[str]:
        if not self._batch or now - self._opened < self.linger:
            return []
        return self.flush()
