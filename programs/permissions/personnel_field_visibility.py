"""Limit who sees and edits the fields of a personnel record.

`clearance(viewer, record)` is the first that applies: 0 for a viewer with a true
`suspended`; 3 for one with a true `hr`; 2 if the viewer's `id` is the record's `id` or
its optional `manager`; otherwise 1. `rules` maps fields to the clearance needed to
read them; unlisted fields need 3.

`view(viewer, record, rules)` gives a deep copy of the readable fields. A string field
that the viewer misses by exactly one level appears masked: stars replace all but the
last 2 characters, or all of them if it has 4 or fewer. Other fields are omitted.
Clearance 0 raises PermissionError.

`edit(viewer, record, rules, changes)` returns a new dict with the changes applied,
leaving the record unchanged. It raises PermissionError unless the clearance is
strictly above every changed field's level, or is 3. Nobody may change `id`: that raises
ValueError first.

>>> view({"id": 2}, {"id": 1, "tel": "555123", "pay": 9}, {"id": 1, "tel": 2})
>>> edit({"id": 1}, {"id": 1, "nick": "al"}, {"nick": 1}, {"nick": "ally"})
>>> [clearance({"id": n}, {"id": 1, "manager": 2}) for n in (1, 2, 3)]
>>> clearance({"id": 1, "hr": True, "suspended": True}, {"id": 1})
>>> view({"id": 1}, {"id": 1, "pin": "1234", "iban": "12345"}, {})
>>> view({"id": 2}, {"id": 1, "note": "private"}, {"id": 2})
>>> view({"id": 1, "suspended": True}, {"id": 1}, {})
>>> r = {"id": 1, "t": [1]}; view({"id": 5, "hr": True}, r, {})["t"].append(2); r
>>> edit({"id": 1}, {"id": 1}, {"tel": 2, "nick": 1}, {"nick": "a", "tel": "5"})
>>> r = {"id": 1, "pay": 5}; edit({"id": 2, "hr": True}, r, {}, {"pay": 6}), r
>>> edit({"id": 2, "hr": True}, {"id": 1}, {}, {"id": 3})
"""

import copy

TOP = 3


def clearance(viewer, record):
    if viewer.get("suspended"):
        return 0
    if viewer.get("hr"):
        return TOP
    if viewer["id"] in (record["id"], record.get("manager")):
        return 2
    return 1


def _masked(text):
    tail = text[-2:] if len(text) > 4 else ""
    return tail.rjust(len(text), "*")


def view(viewer, record, rules):
    level = clearance(viewer, record)
    if level == 0:
        raise PermissionError("account is suspended")
    shown = {}
    for name, value in record.items():
        needed = rules.get(name, TOP)
        if level >= needed:
            shown[name] = copy.deepcopy(value)
        elif needed - level == 1 and isinstance(value, str):
            shown[name] = _masked(value)
    return shown


def edit(viewer, record, rules, changes):
    if "id" in changes:
        raise ValueError("id is immutable")
    level = clearance(viewer, record)
    if level < TOP and any(level <= rules.get(name, TOP) for name in changes):
        raise PermissionError("field is not editable")
    return {**record, **changes}
