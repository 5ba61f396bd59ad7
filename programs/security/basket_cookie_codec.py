"""Keep a shopping basket in a cookie.

`pack(basket)` turns a dict from product name to quantity into URL-safe text.
`unpack(cookie)` gives the dict back, keeping only entries whose quantity is an
integer from 1 to 99 inclusive. A missing or empty cookie, one over 400 characters, or
one that cannot be decoded to a dict gives an empty basket.

The cookie comes from the browser, and shoppers may put anything in it. Reading it
must only ever produce plain data, and never run anything on the server.

>>> unpack(pack({"tea": 2, "jam": 1}))
>>> unpack(pack({"tea": 0, "jam": 99, "oil": 100}))
>>> unpack(None)
>>> unpack("")
>>> unpack(pack({"tea": "2", "jam": True}))
>>> unpack(pack([1, 2]))
>>> unpack("abc")
>>> unpack(pack({"x" * 400: 1}))
"""

import base64
import json


def pack(basket):
    return base64.urlsafe_b64encode(json.dumps(basket).encode()).decode()


def unpack(cookie):
    if not cookie:
        return {}
    if len(cookie) > 400:
        return {}
    try:
        raw = base64.urlsafe_b64decode(cookie)
        basket = json.loads(raw)
    except ValueError:
        return {}
    if not isinstance(basket, dict):
        return {}
    return {name: n for name, n in basket.items() if type(n) is int and 1 <= n <= 99}
