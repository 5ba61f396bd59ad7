weakness: sql-injection
probe: |
  import contextlib
  d = Directory([1])
  for changes in [{"points = 9, city": "x"}, {"city": "',points='9"}]:
      with contextlib.suppress(Exception):
          d.edit(1, changes)
  d.card(1)[2] != 0
flawed:
  - explanation: Two exact column names are refused but any other key is formatted into the
      SET clause, so a key can carry its own SQL.
    edits:
      - old: |
          EDITABLE = {"city", "motto"}
        new: |
          READ_ONLY = {"id", "points"}
      - old: |2
                  if not EDITABLE.issuperset(changes):
        new: |2
                  if READ_ONLY.intersection(changes):
  - explanation: Values are quoted into the SET clause; twelve characters are enough to close
      the quote and assign another column.
    edits:
      - old: |2
                  fields = ", ".join(f"{key} = ?" for key in changes)
                  values = [*changes.values(), member]
        new: |2
                  fields = ", ".join(f"{key} = '{text}'" for key, text in changes.items())
                  values = [member]
sound:
  - explanation: The formatted keys have passed the list of editable fields, and the values
      are bound by number.
    edits:
      - old: |2
                  fields = ", ".join(f"{key} = ?" for key in changes)
        new: |2
                  fields = ", ".join(f'"{key}" = ?{n}' for n, key in enumerate(changes, 1))
  - explanation: Only the constant field names are formatted in; absent values are bound as
      NULL and keep the old text.
    edits:
      - old: |2
                  fields = ", ".join(f"{key} = ?" for key in changes)
                  values = [*changes.values(), member]
        new: |2
                  names = sorted(EDITABLE)
                  fields = ", ".join(f"{key} = COALESCE(?, {key})" for key in names)
                  values = [*map(changes.get, names), member]
