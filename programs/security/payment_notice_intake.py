"""Take payment notices from a card processor.

`seal(key, sent, body)` gives the hexadecimal HMAC-SHA256 of the integer time, a dot
and the body. `receive(key, notice, now, paid)` takes a dict of `sent`, `body` (an
order reference) and `signature`, adds the reference to the set `paid` and returns
whether it was new. It raises ValueError for a body outside 1 to 20 characters or a
time more than 300 seconds from `now`, then PermissionError unless the signature is
the notice's seal.

Anyone on the internet can post a notice. Only the processor, which shares the key,
may mark an order paid.

>>> p = set(); receive(b"k", {"sent": 9, "body": "o1",
...     "signature": seal(b"k", 9, "o1")}, 9, p), p
>>> receive(b"k", {"sent": 9, "body": "o", "signature": seal(b"k", 9, "o")}, 9, {"o"})
>>> seal(b"k", 9, "o1")
>>> receive(b"k", {"sent": 0, "body": "o", "signature": seal(b"k", 0, "o")}, 300, set())
>>> receive(b"k", {"sent": 0, "body": "o", "signature": seal(b"k", 0, "o")}, 301, set())
>>> receive(b"k", {"sent": 301, "body": "o", "signature": "ab"}, 0, set())
>>> receive(b"k", {"sent": 9, "body": "", "signature": "ab"}, 9, set())
>>> receive(b"k", {"sent": 9, "body": "x" * 21, "signature": "ab"}, 9, set())
>>> receive(b"k", {"sent": 9, "body": "x" * 20,
...     "signature": seal(b"k", 9, "x" * 20)}, 9, set())
"""

import hmac

TOLERANCE = 300


def seal(key, sent, body):
    return hmac.new(key, f"{sent:d}.{body}".encode(), "sha256").hexdigest()


def _genuine(key, notice):
    given = notice.get("signature", "").encode()
    expected = seal(key, notice["sent"], notice["body"]).encode()
    return hmac.compare_digest(given, expected)


def receive(key, notice, now, paid):
    if not 1 <= len(notice["body"]) <= 20:
        raise ValueError("bad order reference")
    if abs(now - notice["sent"]) > TOLERANCE:
        raise ValueError("stale notice")
    if not _genuine(key, notice):
        raise PermissionError("bad signature")
    fresh = notice["body"] not in paid
    paid.add(notice["body"])
    return fresh
