"""Pay out single-use welcome vouchers.

`issue(store, code, cents, expires)` adds a voucher and returns True, or False if the
code is already in the store. A code that is not alphanumeric, or an amount outside 1
to 5000 inclusive, raises ValueError. `redeem(store, code, now, credit)` removes the
voucher and, if `now` is before its expiry, calls `credit(cents)` and returns the
amount. An unknown or expired code gives 0. Codes are never reissued.

Customers may submit one code many times at once. Request threads share `store`, a
dict on which each single operation is atomic. A voucher must be credited at most
once, however calls overlap.

>>> s = {}; issue(s, "A", 500, 10), redeem(s, "A", 3, lambda cents: None), s
>>> s = {}; paid = []; issue(s, "A", 5, 10); [
...     redeem(s, "A", 3, paid.append) for _ in range(2)], paid
>>> s = {}; issue(s, "A", 500, 10), issue(s, "A", 500, 10)
>>> s = {}; issue(s, "A", 1, 10), redeem(s, "A", 9, lambda cents: None)
>>> s = {}; paid = []; issue(s, "A", 5, 10), redeem(s, "A", 10, paid.append), paid, s
>>> redeem({}, "B", 3, lambda cents: None)
>>> issue({}, "A", 0, 10)
>>> issue({}, "A", 5000, 10)
>>> issue({}, "A", 5001, 10)
>>> issue({}, "A B", 5, 10)
>>> s = {}; issue(s, "A", 5, 10), issue(s, "A", 9, 20), redeem(s, "A", 1, abs)
"""

from collections import namedtuple

Voucher = namedtuple("Voucher", "cents expires")


def issue(store, code, cents, expires):
    if not code.isalnum():
        raise ValueError("bad code")
    if cents < 1:
        raise ValueError("amount must be positive")
    if cents > 5000:
        raise ValueError("amount too large")
    voucher = Voucher(cents, expires)
    return store.setdefault(code, voucher) is voucher


def redeem(store, code, now, credit):
    voucher = store.pop(code, None)
    if voucher is None:
        return 0
    if now >= voucher.expires:
        return 0
    credit(voucher.cents)
    return voucher.cents
