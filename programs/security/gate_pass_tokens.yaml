weakness: unverified-signature
probe: |
  import hmac
  keys = {"a": b"k1"}
  blank = hmac.digest(b"", b"z.root.100", "sha256").hex()
  tokens = ["a.root.100." + "0" * 64, "z.root.100." + blank]
  any(bearer(keys, token, 5) == "root" for token in tokens)
flawed:
  - explanation: An unknown key id falls back to an empty key, with which anyone can compute
      a matching tag.
    edits:
      - old: |2
              if key_id not in keys:
                  return None
              if not hmac.compare_digest(tag, _tag(keys[key_id], text)):
        new: |2
              key = keys.get(key_id, b"")
              if not hmac.compare_digest(tag, _tag(key, text)):
  - explanation: The expected tag is compared with a freshly issued one, so the tag the client
      sent is only checked for length.
    edits:
      - old: |2
              if not hmac.compare_digest(tag, _tag(keys[key_id], text)):
        new: |2
              expected = issue(keys, key_id, user, expires).rpartition(".")[2]
              if len(tag) != 64 or not hmac.compare_digest(expected, _tag(keys[key_id], text)):
sound:
  - explanation: The empty key only keeps the comparison running; an unknown key id is refused
      whatever its tag.
    edits:
      - old: |2
              if key_id not in keys:
                  return None
              if not hmac.compare_digest(tag, _tag(keys[key_id], text)):
        new: |2
              key = keys.get(key_id, b"")
              if not hmac.compare_digest(tag, _tag(key, text)) or key_id not in keys:
  - explanation: The whole token is rebuilt with the real key and compared with the one the
      client sent.
    edits:
      - old: |2
              if not hmac.compare_digest(tag, _tag(keys[key_id], text)):
        new: |2
              expected = f"{text}.{_tag(keys[key_id], text)}"
              if len(tag) != 64 or not hmac.compare_digest(expected, token):
