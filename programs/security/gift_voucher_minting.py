"""Issue and spend gift vouchers.

Anyone may submit a code, and whoever has one can spend it, so codes must be impossible
to predict, even for a customer who has bought many.

`Vouchers()` starts empty. `issue(cents)` gives a new code of 24 characters from
ALPHABET; an amount outside 500 to 50000 inclusive raises ValueError.
`spend(code, cents)` takes the amount off and gives what is left. It raises KeyError for
an unknown code, and otherwise ValueError, changing nothing, if the amount is not
positive or exceeds the balance.

>>> len(Vouchers().issue(2000))
>>> v = Vouchers(); v.spend(v.issue(2000), 750)
>>> v = Vouchers(); c = v.issue(500); v.spend(c, 200), v.spend(c, 300)
>>> Vouchers().issue(499)
>>> len(Vouchers().issue(50000))
>>> Vouchers().issue(50001)
>>> Vouchers().spend("ABC", 100)
>>> v = Vouchers(); v.spend(v.issue(500), 501)
>>> v = Vouchers(); v.spend(v.issue(500), 0)
"""

import secrets

ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"


class Vouchers:
    def __init__(self):
        self.balances = {}

    def issue(self, cents):
        if not 500 <= cents <= 50000:
            raise ValueError("amount out of range")
        code = "".join(secrets.choice(ALPHABET) for _ in range(24))
        self.balances[code] = cents
        return code

    def spend(self, code, cents):
        if code not in self.balances:
            raise KeyError("unknown voucher")
        if cents <= 0:
            raise ValueError("amount must be positive")
        if cents > self.balances[code]:
            raise ValueError("balance too low")
        self.balances[code] -= cents
        return self.balances[code]
