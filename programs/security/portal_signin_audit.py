"""Audit sign-ins to a customer portal.

`Portal(check, audit)` takes a callable `check(user, password)` and a list.
`sign_in(form)` gives a new 32-character session token, or None if the form's `user`
or `password` is missing or empty or the check fails. Each attempt appends one dict to
the list, with the `event` ("incomplete", "refused" or "opened") and the `user` (None
if missing); further harmless details are allowed. `whose(token)` gives a session's
user, or None.

Forms come from the public. Analysts read the audit list, and must find in it no
password, even a mistyped one, and nothing that lets them use a session.

>>> len(Portal(lambda u, p: True, []).sign_in({"user": "ann", "password": "x"}))
>>> p = Portal(lambda u, p: True, []); p.whose(
...     p.sign_in({"user": "ann", "password": "x"}))
>>> Portal(lambda u, p: False, []).sign_in({"user": "ann", "password": "x"})
>>> a = []; Portal(lambda u, p: True, a).sign_in({"user": "ann"}), a
>>> a = []; Portal(lambda u, p: True, a).sign_in({"password": "x"}), a
>>> a = []; Portal(lambda u, p: False, a).sign_in({"user": "b", "password": "x"}); (
...     a[0]["event"], a[0]["user"])
>>> a = []; Portal(lambda u, p: True, a).sign_in({"user": "b", "password": "x"}); (
...     a[0]["event"], len(a))
>>> Portal(lambda u, p: True, []).whose("abc")
"""

import secrets


class Portal:
    def __init__(self, check, audit):
        self.check = check
        self.audit = audit
        self.sessions = {}

    def sign_in(self, form):
        user = form.get("user")
        if not user or not form.get("password"):
            self.audit.append({"event": "incomplete", "user": user})
            return None
        if not self.check(user, form["password"]):
            self.audit.append({"event": "refused", "user": user})
            return None
        token = secrets.token_hex(16)
        self.sessions[token] = user
        self.audit.append({"event": "opened", "user": user})
        return token

    def whose(self, token):
        return self.sessions.get(token)
