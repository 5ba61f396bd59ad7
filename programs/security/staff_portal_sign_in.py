"""Check passwords for a staff portal.

Names and passwords (bytes) given at sign-in are untrusted. Neither the answer nor the
time it takes may show whether a name has an account.

`Accounts(derive)` takes a slow password hash, `derive(password, salt)`, which returns
bytes of a fixed length. `add(name, password, salt)` stores an account under the
lower-cased name; the caller supplies a fresh random 16-byte salt. A name already
taken raises ValueError. Only administrators call it.

`check(name, password)` is True if the account exists, in any letter case, and the
password is right, and otherwise False. Attempts are limited elsewhere.

>>> a = Accounts(lambda p, s: (p + s * 2)[:32]); a.add(
...     "ann", b"plum tree", b"s" * 16); a.check("ann", b"plum tree")
>>> a = Accounts(lambda p, s: (p + s * 2)[:32]); a.add(
...     "ann", b"plum tree", b"s" * 16); a.check("ann", b"pear tree")
>>> Accounts(lambda p, s: b"h" * 32).check("bob", b"plum tree")
>>> a = Accounts(lambda p, s: b"h" * 32); a.add("Al", b"p", b"s" * 16); (
...     a.check("AL", b"p"))
>>> a = Accounts(lambda p, s: b"h" * 32); a.add("al", b"p", b"s" * 16); (
...     a.add("AL", b"q", b"t" * 16))
>>> Accounts(lambda p, s: b"h" * 32).check("", b"")
>>> Accounts(lambda p, s: b"h" * 32).add("cy", b"fig tree", b"s" * 16)
>>> a = Accounts(lambda p, s: (p + s * 2)[:32]); a.add(
...     "ann", b"plum tree", b"s" * 16); a.check("bob", b"plum tree")
"""

import hmac


class Accounts:
    def __init__(self, derive):
        self.derive = derive
        self.records = {}
        self.blank = (bytes(16), derive(b"", bytes(16)))

    def add(self, name, password, salt):
        key = name.lower()
        if key in self.records:
            raise ValueError("name is taken")
        self.records[key] = (salt, self.derive(password, salt))

    def check(self, name, password):
        key = name.lower()
        salt, stored = self.records.get(key, self.blank)
        right = hmac.compare_digest(self.derive(password, salt), stored)
        return right and key in self.records
