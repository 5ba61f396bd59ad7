"""Change the roles of a workspace's members.

`members` maps names to roles, which rank "guest", "editor", "admin", "owner" from low
to high. `set_role(members, actor, target, role)` gives a new dict with the target's
role changed. `remove(members, actor, target)` gives a new dict without the target.
The argument is left unchanged.

`actor` is the signed-in user; target and role come from the request. An unknown role
raises ValueError first, then an unknown target KeyError. The actor must be an admin
or owner who outranks both the target and any role being given, or PermissionError is
raised. The one exception is that anyone but an owner may remove themselves.

>>> set_role({"ann": "admin", "bob": "guest"}, "ann", "bob", "editor")
>>> remove({"ann": "owner", "bob": "admin"}, "ann", "bob")
>>> remove({"ann": "owner", "bob": "guest"}, "bob", "bob")
>>> remove({"ann": "owner"}, "ann", "ann")
>>> remove({"ann": "editor", "bob": "guest"}, "ann", "bob")
>>> remove({"bob": "guest"}, "cy", "bob")
>>> set_role({"ann": "admin"}, "ann", "zed", "guest")
>>> set_role({"ann": "admin"}, "ann", "ann", "chief")
>>> m = {"ann": "owner", "bob": "guest"}; set_role(m, "ann", "bob", "admin"), m
"""

RANK = {"guest": 0, "editor": 1, "admin": 2, "owner": 3}


def _require_above(members, actor, *roles):
    rank = RANK[members.get(actor, "guest")]
    if rank < RANK["admin"] or any(RANK[role] >= rank for role in roles):
        raise PermissionError("not allowed")


def set_role(members, actor, target, role):
    if role not in RANK:
        raise ValueError("unknown role")
    _require_above(members, actor, members[target], role)
    return {**members, target: role}


def remove(members, actor, target):
    current = members[target]
    if actor != target or current == "owner":
        _require_above(members, actor, current)
    return {name: role for name, role in members.items() if name != target}
