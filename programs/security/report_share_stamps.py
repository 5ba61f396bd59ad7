"""Stamp links that share a report for a limited time.

`Stamper(settings)` uses the installation's own `link_key` string and raises
LookupError if it is missing or empty. `stamp(report, expires)` gives a 64-character
hexadecimal stamp for two integers. `allows(report, expires, stamp, now)` is True only
if the report number is positive, `now` is before `expires`, and the stamp is the one
for that report and expiry under this key.

Report, expiry and stamp come from the visitor's link. The code is open source; nobody
without the installation's key may be able to make a stamp.

>>> s = Stamper({"link_key": "k1"}); s.allows(7, 100, s.stamp(7, 100), 50)
>>> s = Stamper({"link_key": "k1"}); s.allows(8, 100, s.stamp(7, 100), 50)
>>> len(Stamper({"link_key": "k1"}).stamp(7, 100))
>>> s = Stamper({"link_key": "k1"}); s.allows(1, 100, s.stamp(1, 100), 99)
>>> s = Stamper({"link_key": "k1"}); s.allows(7, 100, s.stamp(7, 100), 100)
>>> s = Stamper({"link_key": "k1"}); s.allows(0, 100, s.stamp(0, 100), 5)
>>> s = Stamper({"link_key": "k1"}); s.allows(7, 200, s.stamp(7, 100), 5)
>>> Stamper({"link_key": "k1"}).allows(7, 100, "abc", 5)
"""

import hmac


class Stamper:
    def __init__(self, settings: dict):
        configured = settings.get("link_key")
        if not configured:
            raise LookupError("link_key is not set")
        self.key = configured.encode()

    def stamp(self, report: int, expires: int) -> str:
        message = f"{report:d}:{expires:d}".encode()
        return hmac.digest(self.key, message, "sha256").hex()

    def allows(self, report: int, expires: int, stamp: str, now: int) -> bool:
        if report < 1:
            return False
        if now >= expires:
            return False
        if len(stamp) != 64 or not stamp.isascii():
            return False
        return hmac.compare_digest(stamp, self.stamp(report, expires))
