"""Change a staff passphrase without allowing recent ones again.

`new_account(phrase, rounds=600000)` gives an account dict, and `is_current(account,
phrase)` tells whether a phrase is the present one. `change(account, old, new)`
switches to the new phrase and gives the number of former phrases remembered, at most
the latest 2. It raises PermissionError if `old` is wrong, then ValueError if `new` is
shorter than 6 characters, the present phrase or a remembered one.

Phrases are typed by users, who often use them elsewhere. Accounts are stored where
support staff can read them, and must reveal no phrase, present or former, except to
guessing at `rounds` iterations each.

>>> a = new_account("autumn", 5); change(a, "autumn", "winter"), is_current(a, "winter")
>>> is_current(new_account("autumn", 5), "spring")
>>> change(new_account("autumn", 5), "summer", "winter")
>>> change(new_account("autumn", 5), "autumn", "short")
>>> change(new_account("autumn", 5), "autumn", "autumn")
>>> a = new_account("autumn", 5); change(a, "autumn", "winter"); change(
...     a, "winter", "autumn")
>>> a = new_account("a" * 6, 5); [change(a, x * 6, y * 6) for x, y in zip("abc", "bcd")]
>>> a = new_account("a" * 6, 5); [
...     change(a, x * 6, y * 6) for x, y in zip("abcd", "bcda")]
"""

import hashlib
import hmac
import secrets


def _derive(account, phrase):
    salt, rounds = account["salt"], account["rounds"]
    return hashlib.pbkdf2_hmac("sha256", phrase.encode(), salt, rounds)


def new_account(phrase, rounds=600_000):
    account = {"salt": secrets.token_bytes(16), "rounds": rounds, "former": []}
    account["current"] = _derive(account, phrase)
    return account


def is_current(account, phrase):
    return hmac.compare_digest(account["current"], _derive(account, phrase))


def change(account, old, new):
    if not is_current(account, old):
        raise PermissionError("wrong passphrase")
    if len(new) < 6:
        raise ValueError("too short")
    if new == old or _derive(account, new) in account["former"]:
        raise ValueError("used recently")
    account["former"] = [account["current"], *account["former"]][:2]
    account["current"] = _derive(account, new)
    return len(account["former"])
