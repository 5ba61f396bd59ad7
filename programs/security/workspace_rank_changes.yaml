weakness: missing-authorization
probe: |
  import contextlib
  members = {"ann": "owner", "bob": "admin", "cy": "guest"}
  done = []
  for actor, target, role in [("cy", "cy", "owner"), ("bob", "ann", "guest")]:
      with contextlib.suppress(PermissionError):
          done.append(set_role(members, actor, target, role))
  bool(done)
flawed:
  - explanation: Changes to one's own role skip the check, so a guest can become owner.
    edits:
      - old: |2
              _require_above(members, actor, members[target], role)
        new: |2
              current = members[target]
              if actor != target:
                  _require_above(members, actor, current, role)
  - explanation: Only the new role is checked, not the target's present one, so an admin can
      demote the owner.
    edits:
      - old: |2
              _require_above(members, actor, members[target], role)
        new: |2
              if target not in members:
                  raise KeyError(target)
              _require_above(members, actor, role)
sound:
  - explanation: One role is checked, but it is the higher of the present and the new one,
      which covers both.
    edits:
      - old: |2
              _require_above(members, actor, members[target], role)
        new: |2
              needed = max(members[target], role, key=RANK.get)
              _require_above(members, actor, needed)
  - explanation: The change is made before the check, but in a copy that is returned only
      if the check on the original passes.
    edits:
      - old: |2
              _require_above(members, actor, members[target], role)
              return {**members, target: role}
        new: |2
              updated = {**members, target: role}
              _require_above(members, actor, members[target], role)
              return updated
