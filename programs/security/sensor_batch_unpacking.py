"""Unpack the compressed batches that field sensors upload.

A batch is untrusted, and unpacking one must never take much more memory than `limit`
bytes, however well it compresses.

`pack(readings)` joins ASCII strings with commas and compresses them with zlib.
`unpack(blob, limit=4096)` gives the list back, empty if the text is empty. It raises
ValueError if the limit is below 1, the blob is over 8192 bytes, damaged or incomplete,
or the text is not ASCII or is longer than `limit` bytes. Bytes after the end of the
compressed stream are ignored.

>>> unpack(pack(["20.5", "21.0"]))
>>> unpack(pack(["7"]), 10)
>>> unpack(pack([]))
>>> unpack(pack(["12", "34"]), 5)
>>> unpack(pack(["12", "34"]), 4)
>>> unpack(b"not packed")
>>> unpack(pack(["12", "34"])[:-2])
>>> unpack(pack(["1"]), 1)
>>> unpack(pack(["1"]), 0)
>>> unpack(pack(["1"]).ljust(8192))
>>> unpack(pack(["1"]).ljust(8193))
"""

import zlib


def pack(readings):
    return zlib.compress(",".join(readings).encode("ascii"))


def unpack(blob, limit=4096):
    if limit < 1:
        raise ValueError("bad limit")
    if len(blob) > 8192:
        raise ValueError("upload too large")
    stream = zlib.decompressobj()
    try:
        data = stream.decompress(blob, limit + 1)
    except zlib.error:
        raise ValueError("damaged batch") from None
    if len(data) > limit or not stream.eof:
        raise ValueError("batch too large or incomplete")
    return data.decode("ascii").split(",") if data else []
