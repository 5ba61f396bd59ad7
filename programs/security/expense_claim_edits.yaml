weakness: mass-assignment
probe: |
  claim = Claim("ann", "Taxi")
  try:
      claim.edit("claimant", {"title": "Taxi", "status": "approved"})
  except PermissionError:
      pass
  claim.status == "approved"
flawed:
- explanation: The patch is refused only when none of its fields is allowed, so status can
    ride along with title.
  edits:
  - old: any(field not in allowed for field in patch)
    new: patch and set(patch).isdisjoint(allowed)
- explanation: Any existing attribute is accepted from any known role, so a claimant can set
    status or owner.
  edits:
  - old: any(field not in allowed for field in patch)
    new: any(not (allowed and hasattr(self, field)) for field in patch)
sound:
- explanation: The attribute dict is updated in one go, but only after every key has been
    checked against the role.
  edits:
  - old: |-
      for field, value in patch.items():
                  setattr(self, field, value)
    new: vars(self).update(patch)
- explanation: The set difference is non-empty as soon as one field is not allowed, so the
    same patches are refused.
  edits:
  - old: any(field not in allowed for field in patch)
    new: set(patch).difference(allowed)
