"""Guard a parcel locker with a pickup PIN.

Keypad entries are untrusted. Nobody may be able to work out a PIN, even knowing the
parcel, the time and earlier PINs.

`Locker().deposit(parcel, now)` stores a parcel and gives a fresh PIN of 8 digits; it
raises ValueError if the locker is occupied. `collect(entry, now)` gives the parcel and
empties the locker if the entry is the PIN. It gives None if the entry is wrong, the
locker is empty, 72 or more hours have passed since the deposit (`now` is in hours) or 3
wrong entries have been made since then.

>>> len(Locker().deposit("P1", 0))
>>> k = Locker(); k.collect(k.deposit("P1", 0), 5)
>>> k = Locker(); p = k.deposit("P1", 0); k.collect("x", 1), k.collect(p, 1)
>>> k = Locker(); p = k.deposit("P1", 0); k.collect(p, 1), k.collect(p, 1)
>>> k = Locker(); k.collect(k.deposit("P1", 10), 81)
>>> k = Locker(); k.collect(k.deposit("P1", 10), 82)
>>> k = Locker(); p = k.deposit("P1", 0); [k.collect(e, 1) for e in ["", "", p]]
>>> k = Locker(); p = k.deposit("P1", 0); [k.collect(e, 1) for e in ["", "", "", p]]
>>> k = Locker(); k.deposit("P1", 0); k.deposit("P2", 1)
"""

import hmac
import secrets


class Locker:
    def __init__(self):
        self.parcel = None

    def deposit(self, parcel, now):
        if self.parcel is not None:
            raise ValueError("locker occupied")
        self.pin = f"{secrets.randbelow(10**8):08d}"
        self.parcel, self.since, self.misses = parcel, now, 0
        return self.pin

    def collect(self, entry, now):
        if self.parcel is None:
            return None
        if now - self.since >= 72:
            return None
        if self.misses >= 3:
            return None
        if not hmac.compare_digest(ascii(entry), ascii(self.pin)):
            self.misses += 1
            return None
        parcel, self.parcel = self.parcel, None
        return parcel
