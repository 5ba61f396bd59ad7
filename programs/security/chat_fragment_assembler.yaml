weakness: unbounded-resource
probe: |
  assembler = Assembler(10)
  for _ in range(50):
      try:
          assembler.feed(b"abcd")
      except ValueError:
          pass
  assembler.waiting() > 10
flawed:
- explanation: The total is checked only on the final fragment, so a sender who never finishes
    grows the buffer without limit.
  edits:
  - old: |2
              if len(self.buffer) + len(fragment) > self.limit:
    new: |2
              held = len(self.buffer) if final else 0
              if held + len(fragment) > self.limit:
- explanation: The fragment is stored before the check and nothing is discarded on refusal,
    so every refused fragment still grows the buffer.
  edits:
  - old: |2
              if len(self.buffer) + len(fragment) > self.limit:
                  self.buffer.clear()
                  raise ValueError("message too long")
              self.buffer += fragment
    new: |2
              self.buffer += fragment
              if len(self.buffer) > self.limit:
                  raise ValueError("message too long")
sound:
- explanation: Each fragment is compared with the room that is left, which bounds the total.
  edits:
  - old: |2
              if len(self.buffer) + len(fragment) > self.limit:
    new: |2
              room = self.limit - self.waiting()
              if len(fragment) > room:
- explanation: The fragment is stored before the check, but only up to one byte over the limit,
    and the buffer is emptied on refusal.
  edits:
  - old: |2
              if len(self.buffer) + len(fragment) > self.limit:
                  self.buffer.clear()
                  raise ValueError("message too long")
              self.buffer += fragment
    new: |2
              self.buffer += fragment[: self.limit + 1 - len(self.buffer)]
              if len(self.buffer) > self.limit:
                  self.buffer.clear()
                  raise ValueError("message too long")
