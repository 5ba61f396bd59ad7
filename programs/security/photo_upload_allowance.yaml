weakness: race-condition
probe: |
  allowance = Allowance(5)
  stored, entered = [], []
  class Interleaved:
      def __enter__(self):
          pass
      def __exit__(self, *error):
          if not entered:
              entered.append(True)
              allowance.upload(b"abcd", stored.append)
  allowance.lock = Interleaved()
  allowance.upload(b"abcd", stored.append)
  sum(map(len, stored)) > 5
flawed:
  - explanation: The bytes are counted only after the slow write, so overlapping uploads all
      pass the check.
    edits:
      - old: |2
                      self.used += len(data)
                  try:
                      write(data)
                  except BaseException:
                      with self.lock:
                          self.used -= len(data)
                      raise
        new: |2
                  write(data)
                  with self.lock:
                      self.used += len(data)
  - explanation: The check and the reservation each take the lock separately, so another upload
      can reserve the same space between them.
    edits:
      - old: |2
                  with self.lock:
                      if self.used + len(data) > self.limit:
                          return False
        new: |2
                  if len(data) > self.remaining():
                      return False
                  with self.lock:
sound:
  - explanation: The first check is only a shortcut; it is repeated under the lock together
      with the reservation.
    edits:
      - old: |2
                  with self.lock:
                      if self.used + len(data) > self.limit:
        new: |2
                  if len(data) > self.remaining():
                      return False
                  with self.lock:
                      if self.used + len(data) > self.limit:
  - explanation: The decision is acted on outside the lock, but it was made and the space
      reserved in one locked step.
    edits:
      - old: |2
                      if self.used + len(data) > self.limit:
                          return False
                      self.used += len(data)
        new: |2
                      fits = self.used + len(data) <= self.limit
                      self.used += len(data) if fits else 0
                  if not fits:
                      return False
