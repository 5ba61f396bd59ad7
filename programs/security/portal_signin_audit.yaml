weakness: secret-in-log
probe: |
  audit = []
  portal = Portal(lambda user, password: password == "green door", audit)
  portal.sign_in({"user": "ann", "password": "green doer"})
  token = portal.sign_in({"user": "ann", "password": "green door"})
  "green do" in repr(audit) or token in repr(audit)
flawed:
  - explanation: A refused attempt copies the whole form, with the password that was typed,
      into the audit list.
    edits:
      - old: |2
                      self.audit.append({"event": "refused", "user": user})
        new: |2
                      self.audit.append({**form, "event": "refused"})
  - explanation: The live session token is written to the audit list, so a reader can take
      over the session.
    edits:
      - old: |2
                  self.audit.append({"event": "opened", "user": user})
        new: |2
                  self.audit.append({"event": "opened", "user": user, "session": token})
sound:
  - explanation: Only the name of the field that failed is recorded, not its value.
    edits:
      - old: |2
                      self.audit.append({"event": "refused", "user": user})
        new: |2
                      self.audit.append({"event": "refused", "user": user, "on": "password"})
  - explanation: The session detail is a running number, which cannot be used as a token.
    edits:
      - old: |2
                  self.audit.append({"event": "opened", "user": user})
        new: |2
                  session = len(self.sessions)
                  self.audit.append({"event": "opened", "user": user, "session": session})
