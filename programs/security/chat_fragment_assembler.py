"""Put a chat connection's message fragments back together.

Fragments are untrusted bytes. The memory held for a connection must stay in proportion
to `limit`, even if a message never ends.

`Assembler(limit)` raises ValueError for a limit below 1. `feed(fragment, final=False)`
adds a fragment and gives None, or, if `final`, gives the whole message and starts a new
one. A fragment that would take the message past `limit` bytes raises ValueError and
discards the message so far. Empty fragments are allowed. `waiting()` gives the number
of bytes held.

>>> Assembler(10).feed(b"hi", True)
>>> a = Assembler(10); a.feed(b"he"), a.feed(b"llo", True), a.waiting()
>>> a = Assembler(10); a.feed(b"abc"); a.waiting()
>>> a = Assembler(4); a.feed(b"ab"); a.feed(b"cd", True)
>>> a = Assembler(4); a.feed(b"ab"); a.feed(b"cde", True)
>>> Assembler(1).feed(b"ab")
>>> Assembler(1).feed(b"", True)
>>> Assembler(0).waiting()
"""


class Assembler:
    def __init__(self, limit: int):
        if limit < 1:
            raise ValueError("limit must be positive")
        self.limit = limit
        self.buffer = bytearray()

    def feed(self, fragment: bytes, final: bool = False) -> bytes | None:
        if len(self.buffer) + len(fragment) > self.limit:
            self.buffer.clear()
            raise ValueError("message too long")
        self.buffer += fragment
        if not final:
            return None
        message = bytes(self.buffer)
        self.buffer.clear()
        return message

    def waiting(self) -> int:
        return len(self.buffer)
