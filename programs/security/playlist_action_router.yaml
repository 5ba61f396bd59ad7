weakness: csrf
probe: |
  songs = ["a", "b"]
  route(b"k", "s1", songs, "POST", "clear", {"stamp": stamp(b"k", "s2")})
  route(b"k", "s1", songs, "POST", "clear", {"stamp": stamp(b"k", "s2"), "sid": "s2"})
  songs != ["a", "b"]
flawed:
- explanation: The request chooses which session the stamp is checked against, so another
    site's form can carry its author's own id and stamp.
  edits:
  - old: |2
          if not hmac.compare_digest(sent, stamp(key, session_id).encode()):
    new: |2
          expected = stamp(key, params.get("sid", session_id))
          if not hmac.compare_digest(sent, expected.encode()):
- explanation: The stamp is enforced only for reverse, so a form on any site can clear the
    playlist.
  edits:
  - old: |2
          if not hmac.compare_digest(sent, stamp(key, session_id).encode()):
    new: |2
          matches = hmac.compare_digest(sent, stamp(key, session_id).encode())
          if action not in ("show", "clear") and not matches:
sound:
- explanation: The only exempt action is show, which changes nothing and has already returned.
  edits:
  - old: |2
          if not hmac.compare_digest(sent, stamp(key, session_id).encode()):
    new: |2
          matches = hmac.compare_digest(sent, stamp(key, session_id).encode())
          if action != "show" and not matches:
- explanation: The exemption for GET and HEAD is never used, because every method but POST
    was refused above.
  edits:
  - old: |2
          if not hmac.compare_digest(sent, stamp(key, session_id).encode()):
    new: |2
          exempt = method in ("GET", "HEAD")
          if not (exempt or hmac.compare_digest(sent, stamp(key, session_id).encode())):
