"""Share a photo album for a limited time.

Passes come back from untrusted visitors, and must stop working when their time is up.

`make_pass(key, album, now, seconds=3600)` gives `ALBUM.END.SIGNATURE` for an int album
id, where END is `now + seconds` and the signature is the hex HMAC-SHA256 of `ALBUM.END`
under the secret key. `seconds` outside 1 to 86400 inclusive raises ValueError.

`album_for(key, text, now)` gives the album id of a genuine pass while `now` is before
END. It gives None from then on, and for anything that is not a genuine pass.

>>> album_for(b"k", make_pass(b"k", 7, 100), 200)
>>> make_pass(b"k", 7, 100, 60)[:6]
>>> album_for(b"j", make_pass(b"k", 7, 100), 200)
>>> album_for(b"k", make_pass(b"k", 7, 100, 1), 100)
>>> album_for(b"k", "holiday", 0)
>>> album_for(b"k", "été.1.2", 0)
>>> make_pass(b"k", 7, 0, 0)
>>> len(make_pass(b"k", 7, 0, 86400))
>>> make_pass(b"k", 7, 0, 86401)
"""

import hmac


def _sign(key, body):
    return hmac.new(key, body.encode(), "sha256").hexdigest()


def make_pass(key, album, now, seconds=3600):
    if not 1 <= seconds <= 86400:
        raise ValueError("bad lifetime")
    body = f"{album}.{now + seconds}"
    return f"{body}.{_sign(key, body)}"


def album_for(key, text, now):
    if not text.isascii():
        return None
    if text.count(".") != 2:
        return None
    body, _, signature = text.rpartition(".")
    if not hmac.compare_digest(signature, _sign(key, body)):
        return None
    album, end = map(int, body.split("."))
    return album if now < end else None
