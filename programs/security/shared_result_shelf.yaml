weakness: unsafe-deserialization
probe: |
  import contextlib, random
  random.seed(1)
  before = random.getstate()
  body = b"\x80\x02crandom\nseed\n(I7\ntR."
  for blob in (bytes(32) + body, body):
      with contextlib.suppress(Exception):
          Shelf({"a": blob}, b"k").get("a", 0)
  random.getstate() != before
flawed:
  - explanation: The body is unpickled before its tag is checked, so a planted entry has already
      run by the time it is refused.
    edits:
      - old: |2
                  if not hmac.compare_digest(tag, self._tag(name, body)):
                      return None
                  expires, value = pickle.loads(body)
        new: |2
                  expires, value = pickle.loads(body) if body else (now, None)
                  if not hmac.compare_digest(tag, self._tag(name, body)):
                      return None
  - explanation: An entry too short to have a body is unpickled with no check, and a short
      pickle can still call anything.
    edits:
      - old: |2
                  tag, body = blob[:32], blob[32:]
        new: |2
                  if 0 < len(blob) <= 32:
                      return pickle.loads(blob)
                  tag, body = blob[:32], blob[32:]
sound:
  - explanation: The body is unpickled only when its tag has matched.
    edits:
      - old: |2
                  if not hmac.compare_digest(tag, self._tag(name, body)):
                      return None
                  expires, value = pickle.loads(body)
        new: |2
                  ours = hmac.compare_digest(tag, self._tag(name, body))
                  expires, value = pickle.loads(body) if ours else (now, None)
  - explanation: The slice of the stored bytes is exactly the body whose tag was checked.
    edits:
      - old: |2
                  expires, value = pickle.loads(body)
        new: |2
                  entry = pickle.loads(blob[len(tag) :])
                  expires, value = entry
