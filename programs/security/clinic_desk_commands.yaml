weakness: missing-authorization
probe: |
  import contextlib
  charts = {"p1": ["flu"]}
  for command in ("purge", "PURGE"):
      with contextlib.suppress(PermissionError, KeyError):
          run({"grants": ["desk"]}, command, "p1", charts)
  "p1" not in charts
flawed:
  - explanation: The purge command has no entry and a missing entry means allowed, so any
      member of staff can destroy charts.
    edits:
      - old: |
          NEEDS = {"count": "desk", "notes": "clinical", "purge": "records"}
        new: |
          NEEDS = {"count": "desk", "notes": "clinical"}
      - old: |2
              return NEEDS[command] in staff["grants"]
        new: |2
              return command not in NEEDS or NEEDS[command] in staff["grants"]
  - explanation: The grant is checked only when the command as typed is in the table, so an
      upper-case command runs unchecked.
    edits:
      - old: |2
              if not permitted(staff, command.lower()):
        new: |2
              if command in NEEDS and not permitted(staff, command):
sound:
  - explanation: The only command without an entry is count, and the default is the grant
      it needs.
    edits:
      - old: |
          NEEDS = {"count": "desk", "notes": "clinical", "purge": "records"}
        new: |
          NEEDS = {"notes": "clinical", "purge": "records"}
      - old: |2
              return NEEDS[command] in staff["grants"]
        new: |2
              return NEEDS.get(command, "desk") in staff["grants"]
  - explanation: Every command with a handler is in the table under its lower-case name, so
      the check is never skipped.
    edits:
      - old: |2
              if not permitted(staff, command.lower()):
        new: |2
              if command.lower() in NEEDS and not permitted(staff, command.lower()):
