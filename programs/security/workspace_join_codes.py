"""Invite people to a workspace.

Codes submitted to join are untrusted. An invitation works once, and only for less than
7 days after it was made; `today` is a day number.

`invite(pending, role, today)` records an invitation in the dict `pending` and gives its
secret code of 32 characters. The role is `viewer` or `editor`; any other raises
ValueError. `join(pending, members, code, user, today)` gives True, sets `members[user]`
to the role and uses the invitation up. It gives False and changes nothing if the user
is already a member or the code doesn't work. `open_count(pending, today)` counts the
invitations that still work.

>>> p, m = {}, {}; join(p, m, invite(p, "editor", 0), "ann", 1), m, p
>>> len(invite({}, "viewer", 0))
>>> p = {}; invite(p, "viewer", 10); open_count(p, 16), open_count(p, 17)
>>> p = {}; join(p, {}, invite(p, "viewer", 10), "ann", 16)
>>> p = {}; join(p, {"ann": "viewer"}, invite(p, "editor", 0), "ann", 1), len(p)
>>> p = {}; c = invite(p, "viewer", 0); [join(p, {}, c, u, 1) for u in "ab"]
>>> join({}, {}, "abc", "ann", 0)
>>> invite({}, "owner", 0)
"""

import secrets


def _current(invitation, today):
    return today - invitation["made"] < 7


def invite(pending, role, today):
    if role not in ("viewer", "editor"):
        raise ValueError("unknown role")
    code = secrets.token_urlsafe(24)
    pending[code] = {"role": role, "made": today}
    return code


def join(pending, members, code, user, today):
    if user in members:
        return False
    if code not in pending:
        return False
    if not _current(pending[code], today):
        return False
    members[user] = pending.pop(code)["role"]
    return True


def open_count(pending, today):
    return sum(_current(invitation, today) for invitation in pending.values())
