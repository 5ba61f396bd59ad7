weakness: hardcoded-secret
probe: |
  import contextlib
  stamps = [Stamper({"link_key": key}).stamp(7, 100) for key in ("one", "two")]
  unkeyed = None
  with contextlib.suppress(LookupError):
      unkeyed = Stamper({}).stamp(7, 100)
  stamps[0] == stamps[1] or unkeyed is not None
flawed:
  - explanation: The signing key is derived from two literals and ignores the setting, so
      anyone with the source can stamp links.
    edits:
      - old: |2
                  self.key = configured.encode()
        new: |2
                  self.key = hmac.digest(b"f3a9c1d47be20865", b"link_key", "sha256")
  - explanation: An installation without a key silently signs with one published in the source.
    edits:
      - old: |2
                  configured = settings.get("link_key")
        new: |2
                  settings = {"link_key": "r8Vq2mXw5LtZ0cHn4Bye", **settings}
                  configured = settings["link_key"]
sound:
  - explanation: The literal is a public label that separates uses of the key; the secret
      still comes from the settings.
    edits:
      - old: |2
                  self.key = configured.encode()
        new: |2
                  self.key = hmac.digest(configured.encode(), b"share-key-9d41c7", "sha256")
  - explanation: The literal is a public salt for deriving a key from the configured secret,
      and is useless without it.
    edits:
      - old: |2
                  self.key = configured.encode()
        new: |2
                  salt = bytes.fromhex("5be07a13c98f42d6")
                  self.key = hmac.digest(salt, configured.encode(), "sha256")
