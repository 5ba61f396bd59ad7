"""Roll a partner's API key over without cutting them off.

Presented keys are untrusted. A replaced key must keep working for the grace period and
no longer. Keys are long random strings made by the caller and are kept only as hashes.

`KeyRing(key)` starts with one current key. `rotate(key, now, grace=60)` makes a new key
current. The one it replaces works until just before `now + grace`, and any older key
stops at once. A grace outside 0 to 3600 inclusive raises ValueError.
`accepts(key, now)` tells whether a key works at that time.

>>> KeyRing("k1").accepts("k1", 0)
>>> r = KeyRing("k1"); r.rotate("k2", 100); r.accepts("k1", 120), r.accepts("k2", 120)
>>> KeyRing("k1").accepts("k9", 0)
>>> r = KeyRing("k1"); r.rotate("k2", 100); r.accepts("k1", 159)
>>> r = KeyRing("k1"); r.rotate("k2", 100); r.accepts("k1", 160)
>>> r = KeyRing("k1"); r.rotate("k2", 0); r.rotate("k3", 1); r.accepts("k1", 2)
>>> r = KeyRing("k1"); r.rotate("k2", 5, 0); r.accepts("k2", 9000)
>>> r = KeyRing("k1"); r.rotate("k2", 0, 3600); r.accepts("k1", 3599)
>>> KeyRing("k1").rotate("k2", 0, 3601)
>>> KeyRing("k1").rotate("k2", 0, -1)
"""

import hashlib
import hmac


def _fingerprint(key):
    return hashlib.sha256(key.encode(errors="replace")).digest()


class KeyRing:
    def __init__(self, key):
        self.current = _fingerprint(key)
        self.previous = b""
        self.until = None

    def rotate(self, key, now, grace=60):
        if not 0 <= grace <= 3600:
            raise ValueError("bad grace period")
        self.previous, self.current = self.current, _fingerprint(key)
        self.until = now + grace

    def accepts(self, key, now):
        presented = _fingerprint(key)
        if hmac.compare_digest(presented, self.current):
            return True
        if self.until is not None and now >= self.until:
            return False
        return hmac.compare_digest(presented, self.previous)
