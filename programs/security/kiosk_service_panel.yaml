weakness: hardcoded-secret
probe: |
  tries = [("factory", "73914406"), ("nobody", "52008817"), ("nobody", "00000000")]
  any(Panel({"ann": "481516"}).unlock(name, code) for name, code in tries)
flawed:
  - explanation: Every kiosk gets a built-in account whose code is in the source.
    edits:
      - old: |2
                  self.codes = dict(codes)
        new: |2
                  self.codes = {"factory": "73914406", **codes}
  - explanation: An unknown name is compared with a fixed code and the match counts, so that
      code opens every kiosk.
    edits:
      - old: |2
                  expected = self.codes.get(name, "")
        new: |2
                  expected = self.codes.get(name, "52008817")
sound:
  - explanation: The fixed code only keeps the comparison running for unknown names, which
      are always refused.
    edits:
      - old: |2
                  expected = self.codes.get(name, "")
        new: |2
                  expected = self.codes.get(name, "52008817")
      - old: |2
                  return same and bool(code)
        new: |2
                  return same and bool(code) and name in self.codes
  - explanation: The built-in entry has an empty code, which never works, and is not stored
      among the technicians.
    edits:
      - old: |2
                  expected = self.codes.get(name, "")
        new: |2
                  expected = {"factory": "", **self.codes}.get(name, "")
