"""Cache computed Python values in a store that other teams can write to.

`Shelf(store, key)` uses a dict of bytes and a private key. `put(name, value,
expires)` saves a snapshot of the value. `get(name, now)` gives a fresh copy of it, or
None if the entry is missing, was not saved under that name with this key, or `now`
has reached its expiry.

Names and values come from our own code, but the bytes in the store may have been
replaced by anyone. Bytes that we did not write must never be turned into objects or
cause anything to run.

>>> s = Shelf({}, b"k"); s.put("a", {"n": (1, 2)}, 10); s.get("a", 3)
>>> Shelf({}, b"k").get("a", 3)
>>> s = Shelf({}, b"k"); s.put("a", 5, 10); s.get("a", 9), s.get("a", 10)
>>> s = Shelf({}, b"k"); s.put("a", 5, 10); s.put("a", 6, 20); s.get("a", 15)
>>> s = Shelf({}, b"k"); v = [1]; s.put("a", v, 10); v.append(2); s.get("a", 0)
>>> s = Shelf({}, b"k"); s.put("a", [1], 10); s.get("a", 0).clear(); s.get("a", 0)
>>> d = {}; Shelf(d, b"k").put("a", 5, 10); Shelf(d, b"j").get("a", 0)
>>> d = {}; s = Shelf(d, b"k"); s.put("a", 5, 10); d["b"] = d["a"]; s.get("b", 0)
"""

import hmac
import pickle


class Shelf:
    def __init__(self, store, key):
        self.store = store
        self.key = key

    def _tag(self, name, body):
        entry_key = hmac.digest(self.key, name.encode(), "sha256")
        return hmac.digest(entry_key, body, "sha256")

    def put(self, name, value, expires):
        body = pickle.dumps((expires, value))
        self.store[name] = self._tag(name, body) + body

    def get(self, name, now):
        blob = self.store.get(name, b"")
        tag, body = blob[:32], blob[32:]
        if not hmac.compare_digest(tag, self._tag(name, body)):
            return None
        expires, value = pickle.loads(body)
        return value if now < expires else None
