weakness: unverified-signature
probe: |
  import contextlib
  query = quote_query(b"k", "lamp", 1200)
  read = []
  for edited in (query.replace("cents=1200", "cents=1"), query + "&cents=1"):
      with contextlib.suppress(PermissionError, ValueError):
          read.append(read_quote(b"k", edited))
  ("lamp", 1) in read
flawed:
  - explanation: The signature covers only the item, so the price is accepted unverified.
    edits:
      - old: |2
              message = urlencode([(name, fields[name]) for name in ("item", "cents")])
        new: |2
              message = urlencode({"item": fields["item"]})
      - old: |2
              return hmac.digest(key, message.encode(), "sha256").hex()
        new: |2
              return hmac.digest(key, b"quote:" + message.encode(), "sha256").hex()
  - explanation: The signature is checked on the first copy of each field while the last is
      used, so an appended price is never verified.
    edits:
      - old: |2
              if not hmac.compare_digest(fields["sig"].encode(), _sign(key, fields).encode()):
        new: |2
              expected = _sign(key, dict(reversed(parse_qsl(query))))
              if not hmac.compare_digest(fields["sig"].encode(), expected.encode()):
sound:
  - explanation: Every field but the signature itself is signed, which is the item and the
      price.
    edits:
      - old: |2
              message = urlencode([(name, fields[name]) for name in ("item", "cents")])
        new: |2
              message = urlencode(sorted(pair for pair in fields.items() if pair[0] != "sig"))
  - explanation: The query is parsed a second time in the same way, so the values verified
      are the values used.
    edits:
      - old: |2
              if not hmac.compare_digest(fields["sig"].encode(), _sign(key, fields).encode()):
        new: |2
              expected = _sign(key, dict(parse_qsl(query)))
              if not hmac.compare_digest(fields["sig"].encode(), expected.encode()):
