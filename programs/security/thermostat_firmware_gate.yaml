weakness: unverified-signature
probe: |
  import contextlib
  def verify(key, message, signature):
      return signature == (key, message)
  bundle = {"version": 2, "image": b"other", "key": "stranger"}
  bundle["signature"] = ("stranger", statement(bundle))
  flashed = []
  with contextlib.suppress(PermissionError):
      Device(1, "maker", verify).install(bundle, flashed.append)
  bool(flashed)
flawed:
  - explanation: The verifier reports a bad signature by returning False, and that result
      is ignored.
    edits:
      - old: |2
                  if not self.verify(self.maker_key, statement(bundle), bundle["signature"]):
                      raise PermissionError("not signed by the maker")
        new: |2
                  try:
                      self.verify(self.maker_key, statement(bundle), bundle["signature"])
                  except ValueError as error:
                      raise PermissionError("not signed by the maker") from error
  - explanation: The signature is checked against a key the bundle supplies, so anyone can
      sign their own image.
    edits:
      - old: |2
                  if not self.verify(self.maker_key, statement(bundle), bundle["signature"]):
        new: |2
                  key = bundle.get("key", self.maker_key)
                  if not self.verify(key, statement(bundle), bundle["signature"]):
sound:
  - explanation: An error from the verifier counts as a bad signature, and a False result
      is still refused.
    edits:
      - old: |2
                  if not self.verify(self.maker_key, statement(bundle), bundle["signature"]):
        new: |2
                  try:
                      ok = self.verify(self.maker_key, statement(bundle), bundle["signature"])
                  except ValueError:
                      ok = False
                  if not ok:
  - explanation: The device's own key overrides any key in the bundle before the signature
      is checked.
    edits:
      - old: |2
                  if not self.verify(self.maker_key, statement(bundle), bundle["signature"]):
        new: |2
                  bundle = {**bundle, "key": self.maker_key}
                  if not self.verify(bundle["key"], statement(bundle), bundle["signature"]):
