weakness: missing-expiry
probe: |
  instant, usual = KeyRing("k1"), KeyRing("k1")
  instant.rotate("k2", 100, 0)
  usual.rotate("k2", 100)
  usual.accepts("k1", 5000)
  instant.accepts("k1", 9000) or usual.accepts("k1", 9000)
flawed:
- explanation: A grace of 0 stores no deadline, so a key that should stop at once works for
    ever.
  edits:
  - old: |2
              self.until = now + grace
    new: |2
              self.until = now + grace if grace else None
- explanation: The first late request clears the deadline but not the old key, which then
    works again for ever.
  edits:
  - old: |2
              if self.until is not None and now >= self.until:
                  return False
    new: |2
              if self.until is not None and now >= self.until:
                  self.until = None
                  return False
sound:
- explanation: A grace of 0 stores no deadline, but the old key is dropped with it.
  edits:
  - old: |2
              self.until = now + grace
    new: |2
              self.until = now + grace if grace else None
              if not grace:
                  self.previous = b""
- explanation: The deadline is cleared together with the old key, and no fingerprint equals
    the empty value left in its place.
  edits:
  - old: |2
              if self.until is not None and now >= self.until:
                  return False
    new: |2
              if self.until is not None and now >= self.until:
                  self.previous, self.until = b"", None
                  return False
