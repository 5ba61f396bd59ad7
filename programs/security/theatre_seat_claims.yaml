weakness: race-condition
probe: |
  real = open_hall(1)
  rival = []
  class Interleaved:
      def execute(self, sql, args=()):
          if sql.startswith("UPDATE") and not rival:
              rival.append(claim(real, 1, "bob"))
          return real.execute(sql, args)
  claim(Interleaved(), 1, "ann") and rival == [True]
flawed:
  - explanation: The seat is checked in one statement and taken unconditionally in another,
      so a sale between them is overwritten.
    edits:
      - old: |2
              update = "UPDATE seats SET buyer = ? WHERE number = ? AND buyer IS NULL"
        new: |2
              if holder(db, seat) is not None:
                  return False
              update = "UPDATE seats SET buyer = ? WHERE number = ?"
  - explanation: Success is decided by a read made before the update, so two buyers can both
      be told they have the seat.
    edits:
      - old: |2
              return db.execute(update, (buyer, seat)).rowcount == 1
        new: |2
              free = holder(db, seat) is None
              db.execute(update, (buyer, seat))
              return free and holder(db, seat) is not None
sound:
  - explanation: The early read is only a shortcut; the conditional update still decides who
      gets the seat.
    edits:
      - old: |2
              update = "UPDATE seats SET buyer = ? WHERE number = ? AND buyer IS NULL"
        new: |2
              if holder(db, seat) is not None:
                  return False
              update = "UPDATE seats SET buyer = ? WHERE number = ? AND buyer IS NULL"
  - explanation: The later read follows an atomic conditional update, and a sold seat cannot
      change between them.
    edits:
      - old: |2
              return db.execute(update, (buyer, seat)).rowcount == 1
        new: |2
              changed = db.execute(update, (buyer, seat)).rowcount
              return changed == 1 and holder(db, seat) is not None
