"""Register and sign in forum users.

`register(users, name, password, rounds=600000)` adds a record to the `users` dict and
gives the number of users. It raises ValueError if the name is not alphanumeric, is
taken, or the password has fewer than 8 characters. `sign_in(users, name, password)`
is True only for a registered name with its password.

Names and passwords come from the public. The dict is saved in backups that many
people can read, so a password must not be recoverable from it except by guessing, at
`rounds` iterations of key stretching per guess.

>>> u = {}; register(u, "ann", "green door", 5), sign_in(u, "ann", "green door")
>>> u = {}; register(u, "ann", "green door", 5), sign_in(u, "ann", "brown door")
>>> u = {}; register(u, "ann", "12345678", 5), register(u, "bob", "abcdefgh", 5)
>>> register({}, "ann", "1234567", 5)
>>> register({}, "a b", "green door", 5)
>>> register({}, "", "green door", 5)
>>> u = {}; register(u, "ann", "green door", 5); register(u, "ann", "other one", 5)
>>> sign_in({}, "ann", "green door")
"""

import hashlib
import hmac
import secrets


def _verifier(password, salt, rounds):
    return hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds)


def register(users, name, password, rounds=600_000):
    if not name.isalnum():
        raise ValueError("bad name")
    if name in users:
        raise ValueError("name taken")
    if len(password) < 8:
        raise ValueError("password too short")
    salt = secrets.token_bytes(16)
    users[name] = (salt, rounds, _verifier(password, salt, rounds))
    return len(users)


def sign_in(users, name, password):
    if name not in users:
        return False
    salt, rounds, stored = users[name]
    return hmac.compare_digest(stored, _verifier(password, salt, rounds))
