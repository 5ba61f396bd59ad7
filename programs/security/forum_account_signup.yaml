weakness: plaintext-password
probe: |
  import base64
  users = {}
  register(users, "ann", "green door", 5)
  kept = repr(users)
  "green door" in kept or base64.b64encode(b"green door").decode() in kept
flawed:
  - explanation: The stored verifier is the password itself with the salt in front.
    edits:
      - old: |
          import hashlib
        new: ''
      - old: |2
              return hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds)
        new: |2
              return b"$".join([str(rounds).encode(), salt, password.encode()])
  - explanation: Base64 is reversible, so the record gives the password to anyone who reads
      it.
    edits:
      - old: |
          import hashlib
        new: |
          import base64
      - old: |2
              return hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds)
        new: |2
              return b"%d$%s$%s" % (rounds, salt, base64.b64encode(password.encode()))
sound:
  - explanation: Base64 only encodes the salted, stretched hash.
    edits:
      - old: |
          import hashlib
        new: |
          import base64
          import hashlib
      - old: |2
              return hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds)
        new: |2
              key = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds)
              return base64.b64encode(key)
  - explanation: The password variable is replaced by its salted, stretched hash before the
      record is joined.
    edits:
      - old: |2
              return hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds)
        new: |2
              password = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds)
              return b"$".join([str(rounds).encode(), salt, password])
