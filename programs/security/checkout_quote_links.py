"""Carry a price quote through the customer's browser.

`quote_query(key, item, cents)` gives a query string of `item`, `cents` and `sig`,
which is 64 hexadecimal characters. A price below 1 raises ValueError.
`read_quote(key, query)` gives `(item, cents)` back. It raises ValueError if the query
is over 200 characters or its fields are not exactly those three (blank fields are
ignored, and the last of a repeated field counts), and PermissionError if the
signature is wrong.

Customers can edit the query as they like. A quote is accepted only for an item and
price that were issued together under this key.

>>> read_quote(b"k", quote_query(b"k", "lamp", 1200))
>>> quote_query(b"k", "lamp", 1200)[:25]
>>> read_quote(b"k", quote_query(b"k", "salt & pepper", 1))
>>> quote_query(b"k", "lamp", 0)
>>> read_quote(b"k", "item=lamp&cents=5")
>>> read_quote(b"k", quote_query(b"k", "lamp", 5) + "&note=hi")
>>> read_quote(b"k", quote_query(b"k", "x" * 118, 5))[1]
>>> read_quote(b"k", quote_query(b"k", "x" * 119, 5))
"""

import hmac
from urllib.parse import parse_qsl, urlencode


def _sign(key, fields):
    message = urlencode([(name, fields[name]) for name in ("item", "cents")])
    return hmac.digest(key, message.encode(), "sha256").hex()


def quote_query(key, item, cents):
    if cents < 1:
        raise ValueError("price must be positive")
    fields = {"item": item, "cents": cents}
    return urlencode({**fields, "sig": _sign(key, fields)})


def read_quote(key, query):
    if len(query) > 200:
        raise ValueError("query too long")
    if set(fields := dict(parse_qsl(query))) != {"item", "cents", "sig"}:
        raise ValueError("wrong fields")
    if not hmac.compare_digest(fields["sig"].encode(), _sign(key, fields).encode()):
        raise PermissionError("quote was altered")
    return fields["item"], int(fields["cents"])
