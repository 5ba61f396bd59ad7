weakness: plaintext-password
probe: |
  db = import_logins(["ann:tulip field"], 5)
  "tulip field" in "\n".join(db.iterdump())
flawed:
  - explanation: Passwords are stored as typed and hashed only while a sign-in is compared.
    edits:
      - old: |2
                  row = (name, salt, rounds, _key(password, salt, rounds))
        new: |2
                  row = (name, salt, rounds, password)
      - old: |2
              salt, rounds, secret = row
        new: |2
              salt, rounds, stored = row
              secret = _key(stored, salt, rounds)
  - explanation: Each source line, which contains the password, is stored beside the hash.
    edits:
      - old: |2
              db.execute("CREATE TABLE logins (name TEXT PRIMARY KEY, salt, rounds, secret)")
        new: |2
              db.execute("CREATE TABLE logins (name TEXT UNIQUE, salt, rounds, secret, origin)")
      - old: |2
                  db.execute("REPLACE INTO logins VALUES (?, ?, ?, ?)", row)
        new: |2
                  db.execute("REPLACE INTO logins VALUES (?, ?, ?, ?, ?)", (*row, line))
sound:
  - explanation: The password is passed to a SQL function that stretches it; only the result
      is written to the table.
    edits:
      - old: |2
                  row = (name, salt, rounds, _key(password, salt, rounds))
                  db.execute("REPLACE INTO logins VALUES (?, ?, ?, ?)", row)
        new: |2
                  row = (name, salt, rounds, password)
                  db.execute("REPLACE INTO logins VALUES (?1, ?2, ?3, kdf(?4, ?2, ?3))", row)
      - old: |2
              for line in lines:
        new: |2
              db.create_function("kdf", 3, _key)
              for line in lines:
  - explanation: The column is called password, but it holds the salted, stretched hash.
    edits:
      - old: |2
              db.execute("CREATE TABLE logins (name TEXT PRIMARY KEY, salt, rounds, secret)")
        new: |2
              db.execute("CREATE TABLE logins (name TEXT PRIMARY KEY, salt, rounds, password)")
      - old: |2
              query = "SELECT salt, rounds, secret FROM logins WHERE name = ?"
        new: |2
              query = "SELECT salt, rounds, password FROM logins WHERE name = ?"
