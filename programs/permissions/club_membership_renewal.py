"""Manage a club's memberships. Days are integers and fees are in cents.

A member is a dict with `since`, `paid_through` and an optional `banned`.
`status(member, today)` is "banned" if that is true; otherwise "active" through the
`paid_through` day, "grace" for the 30 days after it, and then "lapsed".

`renew(member, today)` returns an updated copy and the fee. A banned member raises
PermissionError, and more than 60 days before `paid_through` raises ValueError. A lapsed
member starts again: `since` becomes today, `paid_through` 364 days later, and the fee
is 7500. Others get 365 days added to `paid_through` and pay 6000, less 200 for each
full 365 days from `since` to today, with at most 1000 off.

`voters(members, today)` takes a dict of name to member and lists the active ones who
joined at least 90 days ago, longest-standing first, ties by name.

>>> renew({"since": 0, "paid_through": 729}, 730)
>>> status({"since": 0, "paid_through": 364}, 100)
>>> voters({"a": {"since": 9, "paid_through": 400},
...     "b": {"since": 2, "paid_through": 400}}, 200)
>>> [status({"since": 0, "paid_through": 100}, d) for d in (100, 101, 130, 131)]
>>> renew({"since": 0, "paid_through": 100, "banned": True}, 90)
>>> renew({"since": 0, "paid_through": 364}, 304)
>>> renew({"since": 0, "paid_through": 364}, 303)
>>> m = {"since": 0, "paid_through": 364}; renew(m, 395), m
>>> renew({"since": 0, "paid_through": 3000}, 3000)
>>> voters({n: {"since": s, "paid_through": p} for n, s, p in [
...     ("z", 10, 100), ("a", 10, 200), ("b", 11, 200), ("c", 0, 99)]}, 100)
"""

GRACE_DAYS = 30
YEAR = 365


def status(member, today):
    if member.get("banned"):
        return "banned"
    if today <= member["paid_through"]:
        return "active"
    if today <= member["paid_through"] + GRACE_DAYS:
        return "grace"
    return "lapsed"


def renew(member, today):
    current = status(member, today)
    if current == "banned":
        raise PermissionError("member is banned")
    if member["paid_through"] - today > 60:
        raise ValueError("too early to renew")
    renewed = dict(member)
    if current == "lapsed":
        renewed["since"] = today
        renewed["paid_through"] = today + YEAR - 1
        return renewed, 7500
    renewed["paid_through"] += YEAR
    years = (today - member["since"]) // YEAR
    return renewed, 6000 - min(years * 200, 1000)


def voters(members, today):
    eligible = [
        (member["since"], name)
        for name, member in members.items()
        if status(member, today) == "active" and today - member["since"] >= 90
    ]
    return [name for _, name in sorted(eligible)]
