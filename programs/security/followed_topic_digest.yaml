weakness: sql-injection
probe: |
  import contextlib
  db = open_news([("Draft", "sky", 0)])
  follow(db, 1, "x' OR 1=1 --")
  titles = []
  with contextlib.suppress(Exception):
      titles = digest(db, 1)
  "Draft" in titles
flawed:
  - explanation: The saved topic is still the reader's own text; formatting it into the second
      query lets a quote change the SQL.
    edits:
      - old: |2
                  rows = db.execute(select + " AND topic = ? ORDER BY title", (topic,))
        new: |2
                  rows = db.execute(f"{select} AND topic = '{topic}' ORDER BY title")
  - explanation: SQLite does not treat a backslash as an escape, so a quote in a saved topic
      still ends the string.
    edits:
      - old: |2
                  rows = db.execute(select + " AND topic = ? ORDER BY title", (topic,))
        new: |2
                  term = topic.replace("'", "\\'")
                  rows = db.execute(select + " AND topic = '" + term + "' ORDER BY title")
sound:
  - explanation: The f-string holds only constant SQL, and the topic is bound by name.
    edits:
      - old: |2
                  rows = db.execute(select + " AND topic = ? ORDER BY title", (topic,))
        new: |2
                  rows = db.execute(f"{select} AND topic = :t ORDER BY title", {"t": topic})
  - explanation: The topic is written into the query only as hexadecimal digits, which cannot
      end the literal.
    edits:
      - old: |2
                  rows = db.execute(select + " AND topic = ? ORDER BY title", (topic,))
        new: |2
                  term = f"CAST(x'{topic.encode().hex()}' AS TEXT)"
                  rows = db.execute(f"{select} AND topic = {term} ORDER BY title")
