"""Track who is signed in to a clinic's patient portal.

Session ids come from untrusted cookies. A session must end after 15 minutes without
use, and 480 minutes after sign-in however busy it is; at exactly those times it has
ended. `now` is in minutes.

`Portal().sign_in(user, now)` gives a new secret id of 32 characters and ends that
user's earlier session. `user_for(sid, now)` gives the session's user and counts as a
use, or gives None if the id is unknown or has ended. `sign_out(sid)` ends a session and
ignores an unknown id.

>>> p = Portal(); p.user_for(p.sign_in("ann", 0), 5)
>>> p = Portal(); s = p.sign_in("ann", 0); [p.user_for(s, t) for t in (10, 20, 30)]
>>> p = Portal(); s = p.sign_in("ann", 0); p.sign_out(s); p.user_for(s, 1)
>>> p = Portal(); p.user_for(p.sign_in("ann", 100), 114)
>>> p = Portal(); p.user_for(p.sign_in("ann", 100), 115)
>>> p = Portal(); s = p.sign_in("ann", 0); p.sign_in("ann", 1); p.user_for(s, 2)
>>> p = Portal(); s = p.sign_in("ann", 0); p.sign_in("bo", 1); p.user_for(s, 2)
>>> len(Portal().sign_in("ann", 0))
>>> Portal().sign_out("abc")
"""

import secrets

IDLE = 15
LONGEST = 480


class Portal:
    def __init__(self):
        self.sessions = {}

    def sign_in(self, user, now):
        self.sessions = {k: v for k, v in self.sessions.items() if v[0] != user}
        sid = secrets.token_hex(16)
        self.sessions[sid] = (user, now, now)
        return sid

    def user_for(self, sid, now):
        if sid not in self.sessions:
            return None
        user, started, used = self.sessions[sid]
        if now - used >= IDLE or now - started >= LONGEST:
            self.sign_out(sid)
            return None
        self.sessions[sid] = (user, started, now)
        return user

    def sign_out(self, sid):
        self.sessions.pop(sid, None)
