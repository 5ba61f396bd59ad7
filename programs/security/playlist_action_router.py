"""Route requests about a signed-in listener's playlist.

The method, action and parameters are untrusted, and may come from a link or form on
another site. Only our pages, which know the session's stamp, may alter the playlist.

`stamp(key, session_id)` is the hex HMAC-SHA256 of the id under the server's secret key.
`route(key, session_id, songs, method, action, params)` gives a status. An action other
than `show`, `reverse` and `clear` gives 404. `show` gives 200 with any method. The
other two give 405 unless the method is POST, then 403 unless `params["stamp"]` is this
session's stamp, and otherwise reverse or empty `songs` in place and give 200.

>>> route(b"k", "s1", ["a"], "GET", "show", {})
>>> s = ["a", "b"]; p = {"stamp": stamp(b"k", "s1")}; (
...     route(b"k", "s1", s, "POST", "reverse", p), s)
>>> s = ["a", "b"]; p = {"stamp": stamp(b"k", "s1")}; (
...     route(b"k", "s1", s, "POST", "clear", p), s)
>>> route(b"k", "s1", [], "GET", "share", {})
>>> route(b"k", "s1", ["a"], "GET", "reverse", {})
>>> route(b"k", "s1", ["a"], "POST", "reverse", {"stamp": "old"})
>>> route(b"k", "s1", ["a"], "POST", "show", {})
>>> len(stamp(b"k", "s1"))
"""

import hmac

CHANGES = {"reverse": list.reverse, "clear": list.clear}


def stamp(key, session_id):
    return hmac.new(key, session_id.encode(), "sha256").hexdigest()


def route(key, session_id, songs, method, action, params):
    if action == "show":
        return 200
    if action not in CHANGES:
        return 404
    if method != "POST":
        return 405
    sent = params.get("stamp", "").encode(errors="replace")
    if not hmac.compare_digest(sent, stamp(key, session_id).encode()):
        return 403
    CHANGES[action](songs)
    return 200
