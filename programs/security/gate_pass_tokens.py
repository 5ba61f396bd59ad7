"""Issue and read passes for an API gateway.

`issue(keys, key_id, user, expires)` gives `key_id.user.expires.tag`, where the tag is
the hexadecimal HMAC-SHA256 of the first three parts under `keys[key_id]`. A user name
that is not alphanumeric raises ValueError, and an unknown key id KeyError. Key ids
contain no dots.

`bearer(keys, token, now)` gives the user, or None if the token is over 100
characters, is not ASCII, lacks exactly four parts, names an unknown key, has a wrong
tag, or `now` has reached its expiry. Tokens come from clients, and only those issued
with one of the present keys may be honoured.

>>> k = {"a": b"k1"}; bearer(k, issue(k, "a", "ann", 100), 50)
>>> issue({"a": b"k1"}, "a", "ann", 100)
>>> k = {"a": b"k1", "b": b"k2"}; bearer(k, issue(k, "b", "bob", 100), 99)
>>> k = {"a": b"k1"}; bearer(k, issue(k, "a", "ann", 100), 100)
>>> bearer({"a": b"k1"}, "a.ann.100", 5)
>>> bearer({"a": b"k1"}, chr(233), 5)
>>> k = {"a": b"k1"}; [bearer(k, issue(k, "a", "x" * n, 100), 5) for n in (29, 30)]
>>> bearer({"b": b"k2"}, issue({"a": b"k1"}, "a", "ann", 100), 5)
>>> issue({"a": b"k1"}, "a", "a.b", 100)
>>> issue({"a": b"k1"}, "z", "ann", 100)
"""

import hmac


def _tag(key: bytes, text: str) -> str:
    return hmac.digest(key, text.encode(), "sha256").hex()


def issue(keys: dict, key_id: str, user: str, expires: int) -> str:
    if not user.isalnum():
        raise ValueError("bad user name")
    text = f"{key_id}.{user}.{expires}"
    return f"{text}.{_tag(keys[key_id], text)}"


def bearer(keys: dict, token: str, now: int) -> str | None:
    if len(token) > 100:
        return None
    if not token.isascii():
        return None
    if token.count(".") != 3:
        return None
    text, _, tag = token.rpartition(".")
    key_id, user, expires = text.split(".")
    if key_id not in keys:
        return None
    if not hmac.compare_digest(tag, _tag(keys[key_id], text)):
        return None
    return user if now < int(expires) else None
