"""Handle the form on which a shopper edits their delivery note.

The method and form are untrusted. Browsers attach the session to requests started by
any site, but only our own form, which carries the session's secret non-empty `token`,
may change the note.

`submit(session, method, form)` gives a status, checking in this order: 401 if the
session is None, 405 unless the method is POST, 403 unless the form's `token` is the
session's, and 400 if the form's `note`, stripped, is over 60 characters. Otherwise the
stripped note, empty if missing, is stored as the session's `note` and the status is
200.

>>> s = {"token": "k1"}; submit(s, "POST", {"token": "k1", "note": " Porch "}), s
>>> s = {"token": "k1"}; submit(s, "POST", {"token": "zz", "note": "Porch"}), s
>>> submit(None, "POST", {})
>>> submit({"token": "k1"}, "GET", {"token": "k1"})
>>> s = {"token": "k1", "note": "Shed"}; submit(s, "POST", {"token": "k1"}), s
>>> submit({"token": "k1"}, "POST", {"token": "k1", "note": "x" * 60})
>>> submit({"token": "k1"}, "POST", {"token": "k1", "note": "x" * 61})
>>> submit(None, "GET", {})
"""

import hmac


def _own_form(session, form):
    sent = form.get("token", "").encode(errors="replace")
    return hmac.compare_digest(sent, session["token"].encode())


def submit(session, method, form):
    if session is None:
        return 401
    if method != "POST":
        return 405
    if not _own_form(session, form):
        return 403
    note = form.get("note", "").strip()
    if len(note) > 60:
        return 400
    session["note"] = note
    return 200
