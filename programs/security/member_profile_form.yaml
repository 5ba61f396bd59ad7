weakness: mass-assignment
probe: |
  members = {1: {"id": 1, "name": "Ann", "role": "member", "credits": "0"}}
  save_profile(members, 1, {"name": "Ann", "credits": "900"})
  members[1]["credits"] != "0"
flawed:
- explanation: The cleaned values are laid over the whole form, so every other submitted key,
    role included, reaches the record.
  edits:
  - old: member.update(changes)
    new: member.update({**form, **changes})
- explanation: Only id and role are held back, so a member can set credits or any other field.
  edits:
  - old: EDITABLE = ("name", "bio", "city")
    new: RESERVED = ("id", "role")
  - old: for key in EDITABLE if key in form
    new: for key in form if key not in RESERVED
sound:
- explanation: The whole form is walked, but only editable keys are kept.
  edits:
  - old: '{key: form[key].strip() for key in EDITABLE if key in form}'
    new: '{key: value.strip() for key, value in form.items() if key in EDITABLE}'
- explanation: The loop runs over the submitted keys, but writes only those that survived
    the filter.
  edits:
  - old: member.update(changes)
    new: 'member.update({key: changes[key] for key in form if key in changes})'
