weakness: race-condition
probe: |
  held = []
  class Watched(dict):
      def __getitem__(self, key):
          held.append(cards.lock.locked())
          return super().__getitem__(key)
      def __setitem__(self, key, value):
          held.append(cards.lock.locked())
          super().__setitem__(key, value)
  cards = Cards(Watched(g1=500))
  cards.spend("g1", 400)
  not all(held)
flawed:
  - explanation: The balance is checked before the lock is taken, so two tills can both pass
      the check and overdraw the card.
    edits:
      - old: |2
                  with self.lock:
                      if self.balances[card] < cents:
                          return False
        new: |2
                  if self.balances[card] < cents:
                      return False
                  with self.lock:
  - explanation: Each call takes a new lock of its own, which excludes no other thread.
    edits:
      - old: |2
                  with self.lock:
                      if self.balances[card] < cents:
        new: |2
                  with threading.Lock():
                      if self.balances[card] < cents:
sound:
  - explanation: The read, the check and the write all happen under the shared lock; only
      a local is read after it.
    edits:
      - old: |2
                      if self.balances[card] < cents:
                          return False
                      self.balances[card] -= cents
                  return True
        new: |2
                      left = self.balances[card] - cents
                      if left >= 0:
                          self.balances[card] = left
                  return left >= 0
  - explanation: The shared lock is taken by hand, covers the check and the write, and is
      released on every path.
    edits:
      - old: |2
                  with self.lock:
                      if self.balances[card] < cents:
                          return False
                      self.balances[card] -= cents
        new: |2
                  self.lock.acquire()
                  try:
                      if self.balances[card] < cents:
                          return False
                      self.balances[card] -= cents
                  finally:
                      self.lock.release()
