weakness: unverified-signature
probe: |
  import contextlib
  paid = set()
  with contextlib.suppress(PermissionError):
      receive(b"k", {"sent": 9, "body": "o1"}, 9, paid)
  bool(paid)
flawed:
  - explanation: The signature is checked only when there is one, so a notice without it is
      accepted.
    edits:
      - old: |2
              if not _genuine(key, notice):
        new: |2
              if "signature" in notice and not _genuine(key, notice):
  - explanation: The expected seal is cut to the length of the given one, so an empty signature
      matches.
    edits:
      - old: |2
              return hmac.compare_digest(given, expected)
        new: |2
              return hmac.compare_digest(given, expected[: len(given)])
sound:
  - explanation: A missing signature is refused, and one that is present is still verified.
    edits:
      - old: |2
              if not _genuine(key, notice):
        new: |2
              if not ("signature" in notice and _genuine(key, notice)):
  - explanation: The length test only refuses early; a signature of the right length is compared
      in full.
    edits:
      - old: |2
              return hmac.compare_digest(given, expected)
        new: |2
              return len(given) == 64 and hmac.compare_digest(given[:64], expected)
