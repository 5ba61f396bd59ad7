weakness: missing-expiry
probe: |
  text = make_pass(b"k", 7, 1_700_000_000, 60)
  album_for(b"k", text, 1_800_000_000) is not None
flawed:
- explanation: The end time is signed but never compared with the clock, so a pass works for
    ever.
  edits:
  - old: |2
          album, end = map(int, body.split("."))
          return album if now < end else None
    new: |2
          album, end = map(int, body.split("."))
          return album if end > 0 else None
- explanation: The end time is in seconds but is scaled as if the clock were in milliseconds,
    so a pass outlives it by tens of thousands of years.
  edits:
  - old: |2
          return album if now < end else None
    new: |2
          return album if now < end * 1000 else None
sound:
- explanation: The time left is clamped at zero, which is false, so a pass is refused from
    its end time on.
  edits:
  - old: |2
          return album if now < end else None
    new: |2
          return album if max(end - now, 0) else None
- explanation: The album is returned only from the branch in which the end time is still ahead.
  edits:
  - old: |2
          album, end = map(int, body.split("."))
          return album if now < end else None
    new: |2
          album, _, end = body.partition(".")
          if int(end) - now > 0:
              return int(album)
          return None
