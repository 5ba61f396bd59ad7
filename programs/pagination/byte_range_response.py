"""Answer a single HTTP range request.

`resolve(spec, size)` returns the inclusive (first, last) offsets for "a-b", "a-" (to
the end) or "-n" (the final n bytes), trimmed to the resource. It returns None if no
byte is selected. Any other shape, or a greater than b, raises ValueError.

`respond(body, header, etag=None, if_range=None)` returns (status, content range,
bytes). The whole body is sent as (200, None, body) if the header is None, doesn't start
with "bytes=" or has an invalid spec, or if `if_range` is given and differs from `etag`.
A range selecting nothing gives (416, "bytes */size", b""). Otherwise the result is 206,
"bytes first-last/size" and those bytes.

>>> respond(b"abcdefgh", "bytes=2-4")
>>> resolve("-3", 10), resolve("4-", 10)
>>> respond(b"abc", None)
>>> resolve("0-0", 5), resolve("4-99", 5), resolve("5-", 5)
>>> resolve("-9", 5), resolve("-0", 5), resolve("-1", 0)
>>> respond(b"abc", "bytes=3-7")
>>> respond(b"abc", "items=0-1"), respond(b"abc", "bytes=0-1,2-2")
>>> respond(b"abc", "bytes=1-", "v1", "v1"), respond(b"abc", "bytes=1-", "v2", "v1")
>>> respond(b"abc", "bytes=-1", "v1")
>>> resolve("3-2", 10)
>>> resolve("-", 10)
"""

import re

UNIT = "bytes="


def resolve(spec, size):
    if not re.fullmatch(r"\d+-\d*|-\d+", spec):
        raise ValueError("malformed range")
    left, right = spec.split("-")
    if left and right and int(left) > int(right):
        raise ValueError("range runs backwards")
    last = size - 1
    if left:
        first = int(left)
        if right:
            last = min(int(right), last)
    else:
        first = max(size - int(right), 0)
    return (first, last) if first <= last else None


def respond(body, header, etag=None, if_range=None):
    whole = (200, None, body)
    if header is None:
        return whole
    if not header.startswith(UNIT):
        return whole
    if if_range is not None and if_range != etag:
        return whole
    try:
        span = resolve(header[len(UNIT) :], len(body))
    except ValueError:
        return whole
    if span is None:
        return 416, f"bytes */{len(body)}", b""
    first, last = span
    return 206, f"bytes {first}-{last}/{len(body)}", body[first : last + 1]
