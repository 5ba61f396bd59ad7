weakness: timing-attack
probe: |
  seen = []
  class Watched(str):
      __hash__ = str.__hash__
      def __eq__(self, other):
          seen.append("eq")
          return str.__eq__(self, other)
      def __ne__(self, other):
          seen.append("ne")
          return str.__ne__(self, other)
      def startswith(self, prefix):
          seen.append("prefix")
          return str.startswith(self, prefix)
  keys = {"ci": {"secret": Watched("abcdef"), "scopes": ["read"], "expires": 9}}
  scopes_for("Key ci.abcxxx", keys, 1)
  bool(seen)
flawed:
- explanation: The stored secret is compared with !=, whose time depends on how much of the
    guess is right.
  edits:
  - old: |+
      import hmac


    new: ''
  - old: not hmac.compare_digest(record["secret"], secret)
    new: record["secret"] != secret
- explanation: The prefix test runs first and stops at the first difference, so the constant-time
    comparison after it hides nothing.
  edits:
  - old: 'if not hmac.compare_digest(record["secret"], secret):'
    new: |-
      stored = record["secret"]
          if not stored.startswith(secret) or not hmac.compare_digest(stored, secret):
sound:
- explanation: Only the public length is compared with !=; the contents go through compare_digest.
  edits:
  - old: 'if not hmac.compare_digest(record["secret"], secret):'
    new: |-
      stored = record["secret"]
          if len(stored) != len(secret) or not hmac.compare_digest(stored, secret):
- explanation: secrets.compare_digest is the same constant-time comparison, here on the encoded
    text.
  edits:
  - old: import hmac
    new: import secrets
  - old: hmac.compare_digest(record["secret"], secret)
    new: secrets.compare_digest(record["secret"].encode(), secret.encode())
