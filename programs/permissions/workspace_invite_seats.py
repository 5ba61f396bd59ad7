"""Invite people to a workspace with limited seats. Days never go backwards.

`Workspace(founder, seats)` has the founder as its only member, an "admin". Names are
case-sensitive. An invitation is live for 7 days: one sent on day 0 is dead on day 7.
`seats_left(today)` is the seats less members and live invitations, not counting those
with the role "guest".

`invite(actor, name, role, today)` records an invitation. Checked in order: an actor
who isn't an admin raises PermissionError; a name that is a member or has a live
invitation raises ValueError; a non-guest role with no seat left raises OverflowError.

`accept(name, today)` turns a live invitation into membership and returns the role, or
returns None if there is none.

`leave(name)` removes a member and returns the remaining names, sorted. A non-member
raises KeyError, and the only admin raises RuntimeError.

>>> w = Workspace("f", 3); w.invite("f", "a", "editor", 0); w.seats_left(1)
>>> w = Workspace("f", 2); w.invite("f", "a", "editor", 0); [
...     w.accept("a", 6), w.accept("a", 6), w.seats_left(6), w.leave("a")]
>>> w = Workspace("f", 1); w.invite("f", "g", "guest", 0); w.seats_left(0)
>>> w = Workspace("f", 2); w.invite("f", "a", "admin", 0); [
...     w.accept("a", 7), w.seats_left(7), w.invite("f", "a", "admin", 7)]
>>> Workspace("f", 1).invite("f", "a", "editor", 0)
>>> Workspace("f", 3).invite("x", "a", "editor", 0)
>>> Workspace("f", 3).invite("f", "f", "editor", 0)
>>> w = Workspace("f", 3); w.invite("f", "a", "guest", 0); w.invite("f", "a", "x", 1)
>>> w = Workspace("f", 2); w.invite("f", "a", "admin", 0); w.accept("a", 1); (
...     w.leave("f"))
>>> Workspace("f", 2).leave("f")
>>> Workspace("f", 2).leave("x")
"""

INVITE_DAYS = 7


class Workspace:
    def __init__(self, founder, seats):
        self._seats = seats
        self._members = {founder: "admin"}
        self._invites = {}

    def _pending(self, today):
        return {
            name: role
            for name, (role, sent) in self._invites.items()
            if today - sent < INVITE_DAYS
        }

    def seats_left(self, today):
        roles = [*self._members.values(), *self._pending(today).values()]
        return self._seats - sum(role != "guest" for role in roles)

    def invite(self, actor, name, role, today):
        if self._members.get(actor) != "admin":
            raise PermissionError("only admins invite")
        if name in self._members or name in self._pending(today):
            raise ValueError("already invited")
        if role != "guest" and self.seats_left(today) < 1:
            raise OverflowError("no seats left")
        self._invites[name] = (role, today)

    def accept(self, name, today):
        role = self._pending(today).get(name)
        if role is not None:
            self._members[name] = role
            del self._invites[name]
        return role

    def leave(self, name):
        admins = [member for member, role in self._members.items() if role == "admin"]
        if admins == [name]:
            raise RuntimeError("the last admin cannot leave")
        del self._members[name]
        return sorted(self._members)
