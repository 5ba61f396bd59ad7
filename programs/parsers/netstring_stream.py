"""Decode a stream of netstrings such as b"3:abc,".

A frame is a decimal length, ":", that many bytes, and ",". `encode(payloads)` returns
their frames concatenated.

`Decoder(max_size=16)` buffers input. `feed(chunk)` returns the list of payloads
completed by the chunk, in order, and keeps the rest for later. A length is examined
once its colon has arrived: ValueError is raised if it isn't digits or has a leading
zero ("0" itself is fine), and OverflowError if it exceeds `max_size`. A wrong
terminator raises ValueError. `pending()` is the number of bytes buffered. `close()`
returns how many frames were decoded in all, or raises EOFError if bytes are pending.

>>> Decoder().feed(b"3:abc,2:hi,")
>>> encode([b"ping", b""])
>>> d = Decoder(); d.feed(b"5:he"), d.pending(), d.feed(b"llo,1"), d.pending()
>>> d = Decoder(); d.feed(b"2:ab"), d.feed(b",0:,"), d.close()
>>> Decoder(3).feed(b"3:a:,,")
>>> Decoder(3).feed(b"4:")
>>> Decoder().feed(b"16:"), Decoder().close()
>>> Decoder().feed(b"17:")
>>> Decoder().feed(b"01:a,")
>>> Decoder().feed(b"+1:a,")
>>> Decoder().feed(b"1:ab")
>>> d = Decoder(); d.feed(b"1:a,2"); d.close()
"""


def encode(payloads: list[bytes]) -> bytes:
    return b"".join(b"%d:%b," % (len(payload), payload) for payload in payloads)


class Decoder:
    def __init__(self, max_size: int = 16):
        self.max_size = max_size
        self._buffer = b""
        self._decoded = 0

    def _length(self, header: bytes) -> int:
        if not header.isdigit():
            raise ValueError("length must be digits")
        if len(header) > 1 and header.startswith(b"0"):
            raise ValueError("leading zero in length")
        if int(header) > self.max_size:
            raise OverflowError("frame too large")
        return int(header)

    def feed(self, chunk: bytes) -> list[bytes]:
        self._buffer += chunk
        payloads = []
        while b":" in self._buffer:
            header, _, rest = self._buffer.partition(b":")
            size = self._length(header)
            if len(rest) <= size:
                break
            if rest[size] != ord(","):
                raise ValueError("missing terminator")
            payloads.append(rest[:size])
            self._buffer = rest[size + 1 :]
            self._decoded += 1
        return payloads

    def pending(self) -> int:
        return len(self._buffer)

    def close(self) -> int:
        if self._buffer:
            raise EOFError("stream ended inside a frame")
        return self._decoded
