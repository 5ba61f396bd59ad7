weakness: timing-attack
probe: |
  seen = []
  class Watched(bytes):
      __hash__ = bytes.__hash__
      def __eq__(self, other):
          seen.append("eq")
          return bytes.__eq__(self, other)
      def __ne__(self, other):
          seen.append("ne")
          return bytes.__ne__(self, other)
      def __iter__(self):
          for index, byte in enumerate(bytes.__iter__(self)):
              read.append(index)
              yield byte
  read = []
  Inbox(b"k").receive(b"paid", Watched(b"z" * 64))
  bool(seen) or 0 < len(read) < 64
flawed:
- explanation: An ordinary comparison stops at the first difference, so response time shows
    how much of a guessed signature is right.
  edits:
  - old: not hmac.compare_digest(signature, expected)
    new: signature != expected
- explanation: any stops at the first differing byte, so response time shows the length of
    the correct prefix.
  edits:
  - old: 'if not hmac.compare_digest(signature, expected):'
    new: |-
      pairs = zip(signature, expected)
              if len(signature) != len(expected) or any(a ^ b for a, b in pairs):
sound:
- explanation: The early exit depends only on the length, which is public; the contents are
    compared in constant time.
  edits:
  - old: not hmac.compare_digest(signature, expected)
    new: len(signature) != 64 or not hmac.compare_digest(signature, expected)
- explanation: Both sides are keyed and hashed again before the ordinary comparison, so where
    they differ says nothing about the signature.
  edits:
  - old: 'if not hmac.compare_digest(signature, expected):'
    new: |-
      blind = hmac.digest(b"compare", self.key, "sha256")
              if sign(blind, signature) != sign(blind, expected):
