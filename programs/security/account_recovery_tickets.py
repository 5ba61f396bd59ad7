"""Issue the tickets that are mailed out for account recovery.

Submitted tickets are untrusted. Only the reader of the mail may be able to know a
ticket, however much others know about the account or about other tickets.

`issue(store, user, now)` gives a ticket of 32 hex digits and keeps only its SHA-256 in
the dict `store`, under the user, replacing any earlier one. An empty user raises
ValueError. `redeem(store, user, ticket, now)` gives True and removes the entry if the
ticket is that user's and is less than 900 seconds old; otherwise it gives False and
changes nothing.

>>> len(issue({}, "ann", 0))
>>> s = {}; redeem(s, "ann", issue(s, "ann", 0), 60), s
>>> s = {}; issue(s, "ann", 0); redeem(s, "ann", "abc", 60), list(s)
>>> s = {}; redeem(s, "bo", issue(s, "ann", 0), 60)
>>> s = {}; redeem(s, "ann", issue(s, "ann", 100), 999)
>>> s = {}; redeem(s, "ann", issue(s, "ann", 100), 1000)
>>> s = {}; t = issue(s, "ann", 0); issue(s, "ann", 5); redeem(s, "ann", t, 9)
>>> issue({}, "", 0)
"""

import hashlib
import hmac
import secrets


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def issue(store: dict, user: str, now: int) -> str:
    if not user:
        raise ValueError("no user")
    ticket = secrets.token_hex(16)
    store[user] = (_digest(ticket), now + 900)
    return ticket


def redeem(store: dict, user: str, ticket: str, now: int) -> bool:
    if user not in store:
        return False
    if now >= store[user][1]:
        return False
    if not hmac.compare_digest(store[user][0], _digest(ticket)):
        return False
    del store[user]
    return True
