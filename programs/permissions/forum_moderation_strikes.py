"""Moderate a forum with ranks and strikes. Times are hours and never go backwards.

`Forum(ranks)` copies a dict of user to rank; unlisted users have rank 0. A strike is
active for 100 hours: one given at 0 is gone at 100. `strikes(user, now)` counts the
active ones.

`strike(actor, user, now)` adds one and returns the hour from which the user may post
again. The actor needs a rank of at least 2, strictly above the user's, and must be able
to post; otherwise PermissionError is raised. A user's first active strike mutes for 1
hour, the second for 6 and any later one for 48, counted from now, but a running mute is
never shortened. `can_post(user, now)` is False only while muted.

`pardon(actor, user)` needs a rank of at least 3, or raises PermissionError. It lifts
the mute and removes the user's latest strike, returning whether one was on record,
active or not.

>>> f = Forum({"m": 2}); [f.strike("m", "u", t) for t in (0, 10, 20, 30)]
>>> f = Forum({"m": 2}); f.strike("m", "u", 5); f.can_post("u", 5), f.can_post("u", 6)
>>> f = Forum({"m": 3}); f.strike("m", "u", 0); [
...     f.pardon("m", "u"), f.can_post("u", 0), f.pardon("m", "u")]
>>> f = Forum({"m": 2}); f.strike("m", "u", 0); f.strikes("u", 99), f.strikes("u", 100)
>>> f = Forum({"m": 2}); [f.strike("m", "u", t) for t in (0, 1, 99, 101)]
>>> Forum({"m": 1}).strike("m", "u", 0)
>>> Forum({"m": 2, "u": 2}).strike("m", "u", 0)
>>> f = Forum({"a": 3, "m": 2}); f.strike("a", "m", 0); f.strike("m", "u", 0)
>>> Forum({"m": 2}).pardon("m", "u")
>>> f = Forum({"m": 3}); f.strike("m", "u", 0); f.strike("m", "u", 50); [
...     f.pardon("m", "u"), f.strikes("u", 100)]
>>> r = {"m": 2}; f = Forum(r); r["u"] = 5; f.strike("m", "u", 0)
"""

STRIKE_HOURS = 100
MUTE_HOURS = (1, 6, 48)


class Forum:
    def __init__(self, ranks):
        self._ranks = dict(ranks)
        self._strikes = {}
        self._muted_until = {}

    def _rank(self, user):
        return self._ranks.get(user, 0)

    def strikes(self, user, now):
        return sum(now - at < STRIKE_HOURS for at in self._strikes.get(user, []))

    def can_post(self, user, now):
        return now >= self._muted_until.get(user, now)

    def strike(self, actor, user, now):
        if self._rank(actor) < 2:
            raise PermissionError("not a moderator")
        if self._rank(actor) <= self._rank(user):
            raise PermissionError("user is not outranked")
        if not self.can_post(actor, now):
            raise PermissionError("moderator is muted")
        earlier = self.strikes(user, now)
        self._strikes.setdefault(user, []).append(now)
        until = now + MUTE_HOURS[min(earlier, len(MUTE_HOURS) - 1)]
        self._muted_until[user] = max(until, self._muted_until.get(user, until))
        return self._muted_until[user]

    def pardon(self, actor, user):
        if self._rank(actor) < 3:
            raise PermissionError("not an administrator")
        self._muted_until.pop(user, None)
        if not self._strikes.get(user):
            return False
        self._strikes[user].pop()
        return True
