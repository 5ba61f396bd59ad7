"""Move mailbox logins from an old export into a database.

`import_logins(lines, rounds=600000)` gives an in-memory database from `name:password`
lines, split at the first colon. Lines without a name or a password are skipped, and
the last line for a name wins. `accepts(db, name, password)` is True only for an
imported name with its password.

The export holds passwords as their owners typed them and is destroyed afterwards;
sign-in attempts come from the network. From the moment the import ends, a copy of the
database must give away no password except to guessing at `rounds` iterations each.

>>> accepts(import_logins(["ann:tulip"], 5), "ann", "tulip")
>>> accepts(import_logins(["ann:tulip"], 5), "ann", "daisy")
>>> accepts(import_logins(["ann:tulip"], 5), "bob", "tulip")
>>> accepts(import_logins(["ann:a:b"], 5), "ann", "a:b")
>>> db = import_logins(["a:x", "a:y"], 5); accepts(db, "a", "x"), accepts(db, "a", "y")
>>> accepts(import_logins(["ann:", "junk"], 5), "ann", "")
>>> accepts(import_logins([":tulip", "bob:iris"], 5), "", "tulip")
>>> accepts(import_logins([], 5), "ann", "tulip")
"""

import hashlib
import hmac
import secrets
import sqlite3


def _key(password, salt, rounds):
    return hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds)


def import_logins(lines, rounds=600_000):
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.execute("CREATE TABLE logins (name TEXT PRIMARY KEY, salt, rounds, secret)")
    for line in lines:
        name, _, password = line.partition(":")
        if not name or not password:
            continue
        salt = secrets.token_bytes(16)
        row = (name, salt, rounds, _key(password, salt, rounds))
        db.execute("REPLACE INTO logins VALUES (?, ?, ?, ?)", row)
    return db


def accepts(db, name, password):
    query = "SELECT salt, rounds, secret FROM logins WHERE name = ?"
    row = db.execute(query, (name,)).fetchone()
    if row is None:
        return False
    salt, rounds, secret = row
    return hmac.compare_digest(secret, _key(password, salt, rounds))
