"""Fetch exchange rates, retrying when the network fails.

`feed_url(currency, key)` gives `https://rates.test/latest` with `base` and `key` as
encoded query parameters. `poll(fetch, currency, key, log, tries=3)` returns the first
successful `fetch(url)`, or None after `tries` calls raise OSError. Each failure
appends one line to `log`, starting `try N failed` and counting from 1. ValueError is
raised if the currency is not three ASCII letters, the key is empty or `tries` is
below 1.

The currency comes from users. Errors from `fetch` may quote the address requested.
The log is attached to public support tickets and must never reveal the key, in any
encoding.

>>> poll(lambda url: 108, "EUR", "k1", [])
>>> feed_url("USD", "a b")
>>> log = []; poll(lambda url: (_ for _ in ()).throw(OSError()), "EUR", "k1", log), [
...     line[:12] for line in log]
>>> log = []; poll(lambda url: url, "GBP", "k1", log, 1), log
>>> poll(lambda url: 108, "EURO", "k1", [])
>>> poll(lambda url: 108, "E1R", "k1", [])
>>> poll(lambda url: 108, "EUR", "", [])
>>> poll(lambda url: 108, "EUR", "k1", [], 0)
"""

import re
from urllib.parse import urlencode


def feed_url(currency, key):
    return "https://rates.test/latest?" + urlencode({"base": currency, "key": key})


def poll(fetch, currency, key, log, tries=3):
    if not re.fullmatch("[A-Za-z]{3}", currency):
        raise ValueError("bad currency")
    if not key:
        raise ValueError("key required")
    if tries < 1:
        raise ValueError("tries must be positive")
    url = feed_url(currency, key)
    for attempt in range(1, tries + 1):
        try:
            return fetch(url)
        except OSError as error:
            log.append(f"try {attempt} failed: {type(error).__name__}")
    return None
