weakness: sql-injection
probe: |
  import contextlib
  db = open_shelf([("tea", 4), ("jam", 6)])
  calls = []
  db.create_function("mark", 0, lambda: calls.append(1))
  for args in [("price + mark()", "asc"), ("price", "asc, mark()")]:
      with contextlib.suppress(Exception):
          listing(db, *args)
  bool(calls)
flawed:
  - explanation: Only the start of the sort value is checked, so any SQL after a column name
      reaches the ORDER BY clause.
    edits:
      - old: |2
              if sort not in SORTS:
        new: |2
              if not sort.startswith(SORTS):
  - explanation: Only the text before the first comma of the direction is checked, but the
      whole value is formatted into the query.
    edits:
      - old: |2
              if direction not in ("asc", "desc"):
        new: |2
              if direction.split(",")[0] not in ("asc", "desc"):
sound:
  - explanation: The concatenated sort and direction have both been matched exactly against
      fixed words, and the limit is bound.
    edits:
      - old: |2
              query = f"SELECT name FROM products ORDER BY {sort} {direction}, name LIMIT ?"
        new: |2
              order = sort + " " + direction.upper()
              query = "SELECT name FROM products ORDER BY " + order + ", name LIMIT ?"
  - explanation: The limit is formatted as an integer, and the sort and direction are still
      from fixed lists.
    edits:
      - old: |2
              query = f"SELECT name FROM products ORDER BY {sort} {direction}, name LIMIT ?"
              return [name for (name,) in db.execute(query, (limit,))]
        new: |2
              query = f"SELECT name FROM products ORDER BY {sort} {direction}, name"
              return [name for (name,) in db.execute(f"{query} LIMIT {limit:d}")]
