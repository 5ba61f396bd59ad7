"""Connect a signed-in user's account to an outside calendar.

The callback's query is untrusted, and any site can send a browser there. A calendar may
be connected only by a flow that this same session began.

`begin(session, now)` gives a fresh secret state of 32 characters to send to the
provider, replacing any earlier one. `finish(session, query, exchange, now)` gives True,
stores `exchange(code)` as the session's `calendar` and ends the flow if the query has
that `state` and a non-empty `code`, and the flow began under 600 seconds ago. Otherwise
it gives False and changes nothing.

>>> len(begin({}, 0))
>>> s = {}; q = {"state": begin(s, 0), "code": "c"}; finish(s, q, str.upper, 5), s
>>> s = {}; begin(s, 0); finish(s, {"state": "old", "code": "c"}, str.upper, 5)
>>> s = {}; finish(s, {"state": begin(s, 0)}, str.upper, 5)
>>> s = {}; finish(s, {"state": begin(s, 10), "code": "c"}, str.upper, 609)
>>> s = {}; finish(s, {"state": begin(s, 10), "code": "c"}, str.upper, 610)
>>> finish({}, {"state": "old", "code": "c"}, str.upper, 5)
>>> s = {}; q = {"state": begin(s, 0), "code": "c"}; [
...     finish(s, q, str.upper, t) for t in (1, 2)]
"""

import secrets


def begin(session, now):
    state = secrets.token_hex(16)
    session["flow"] = (state, now + 600)
    return state


def finish(session, query, exchange, now):
    if "flow" not in session:
        return False
    if not query.get("code"):
        return False
    state, deadline = session["flow"]
    if now >= deadline:
        return False
    sent = query.get("state", "")
    if not (sent.isascii() and secrets.compare_digest(sent, state)):
        return False
    session["calendar"] = exchange(query["code"])
    del session["flow"]
    return True
