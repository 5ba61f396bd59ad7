weakness: missing-expiry
probe: |
  pending = {}
  code = invite(pending, "editor", 0)
  invite(pending, "viewer", 400)
  join(pending, {}, code, "ann", 400)
flawed:
- explanation: Joining asks only whether any invitation is still open, so an old code works
    as long as some newer one exists.
  edits:
  - old: |2
          if not _current(pending[code], today):
    new: |2
          if not open_count(pending, today):
- explanation: Age is checked only when counting invitations; joining accepts a code of any
    age.
  edits:
  - old: |2
          if code not in pending:
              return False
          if not _current(pending[code], today):
    new: |2
          if not pending.get(code):
sound:
- explanation: The count is taken over this one invitation, so it is zero once that invitation
    is too old.
  edits:
  - old: |2
          if not _current(pending[code], today):
    new: |2
          if not open_count({code: pending[code]}, today):
- explanation: The code is looked up among the current invitations only, so an old one counts
    as unknown.
  edits:
  - old: |2
          if code not in pending:
              return False
          if not _current(pending[code], today):
    new: |2
          if code not in {key for key in pending if _current(pending[key], today)}:
