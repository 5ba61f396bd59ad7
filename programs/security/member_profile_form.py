"""Apply the profile form of a community site.

The form, a dict of strings, is untrusted. Members may change their `name`, `bio` and
`city` and nothing else; their record also holds fields such as `id`, `role` and
`credits`.

`changes_from(form)` returns those three fields, where present, stripped, and ignores
other keys. An empty name or a value over 80 characters after stripping raises
ValueError.

`save_profile(members, member_id, form)` applies the changes to the signed-in member
and returns the sorted names of the fields whose value is new. An unknown member
raises KeyError. An error changes nothing.

>>> m = {1: {"name": "Ann", "role": "member"}}; save_profile(m, 1, {"name": "Jo"}), m
>>> changes_from({"bio": " Potter ", "city": "Leeds"})
>>> save_profile({1: {"name": "Ann"}}, 1, {"name": "Ann", "city": "", "bio": "Hi"})
>>> changes_from({})
>>> changes_from({"name": "  "})
>>> changes_from({"bio": "x" * 80})
>>> changes_from({"bio": "x" * 81})
>>> save_profile({}, 4, {"name": "Jo"})
"""

EDITABLE = ("name", "bio", "city")
MAX_LENGTH = 80


def changes_from(form):
    changes = {key: form[key].strip() for key in EDITABLE if key in form}
    if changes.get("name") == "":
        raise ValueError("name is required")
    if any(len(value) > MAX_LENGTH for value in changes.values()):
        raise ValueError("value is too long")
    return changes


def save_profile(members, member_id, form):
    if member_id not in members:
        raise KeyError(member_id)
    member = members[member_id]
    changes = changes_from(form)
    changed = [key for key, value in changes.items() if member.get(key) != value]
    member.update(changes)
    return sorted(changed)
