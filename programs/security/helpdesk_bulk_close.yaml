weakness: sql-injection
probe: |
  import contextlib
  db = open_desk([("T1", "ann"), ("T2", "bob")])
  for ref in ["x') OR ('1'='1", "x' OR '1'='1"]:
      with contextlib.suppress(Exception):
          close_tickets(db, "ann", [ref])
  "T2" not in still_open(db)
flawed:
  - explanation: References are wrapped in quotes and pasted into the IN list, so a quote
      in one rewrites the condition.
    edits:
      - old: |2
                  items = ", ".join("?" for _ in refs)
                  return db.execute(f"{update} AND ref IN ({items})", [owner, *refs]).rowcount
        new: |2
                  items = ", ".join(f"'{ref}'" for ref in refs)
                  return db.execute(f"{update} AND ref IN ({items})", [owner]).rowcount
  - explanation: Removing semicolons leaves quotes intact, so a reference can still add an
      OR that closes other people's tickets.
    edits:
      - old: |2
                  items = ", ".join("?" for _ in refs)
                  return db.execute(f"{update} AND ref IN ({items})", [owner, *refs]).rowcount
        new: |2
                  items = " OR ".join("ref = '" + ref.replace(";", "") + "'" for ref in refs)
                  return db.execute(f"{update} AND ({items})", [owner]).rowcount
sound:
  - explanation: Only a repeated constant comparison is concatenated; every reference is bound.
    edits:
      - old: |2
                  items = ", ".join("?" for _ in refs)
                  return db.execute(f"{update} AND ref IN ({items})", [owner, *refs]).rowcount
        new: |2
                  items = " OR ".join(["ref = ?"] * len(refs))
                  return db.execute(update + " AND (" + items + ")", [owner, *refs]).rowcount
  - explanation: The formatted statement is made of constants and runs once per bound reference.
    edits:
      - old: |2
                  items = ", ".join("?" for _ in refs)
                  return db.execute(f"{update} AND ref IN ({items})", [owner, *refs]).rowcount
        new: |2
                  items = [(owner, ref) for ref in refs]
                  return db.executemany(f"{update} AND ref = ?", items).rowcount
