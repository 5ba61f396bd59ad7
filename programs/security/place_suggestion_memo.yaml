weakness: unbounded-resource
probe: |
  memo = Suggestions(lambda query: None, 3)
  for number in range(50):
      memo.get(f"place {number}")
  len(memo.answers) > 3
flawed:
- explanation: Nothing is evicted when a lookup finds no answer, so made-up queries grow the
    cache without limit.
  edits:
  - old: |2
              if len(self.answers) > self.capacity:
    new: |2
              if answer is not None and len(self.answers) > self.capacity:
- explanation: Only the listing is cut to the capacity; the dict keeps every query ever made.
  edits:
  - old: |2
              if len(self.answers) > self.capacity:
                  del self.answers[next(iter(self.answers))]
              return answer
    new: |2
              return answer
  - old: |2
              return list(self.answers)
    new: |2
              return list(self.answers)[-self.capacity :]
sound:
- explanation: Each call adds at most one entry, so testing for exactly one over the capacity
    keeps the bound.
  edits:
  - old: |2
              if len(self.answers) > self.capacity:
    new: |2
              if len(self.answers) == self.capacity + 1:
- explanation: The dict is rebuilt from its newest entries on every call, and the capacity
    is at least 1.
  edits:
  - old: |2
              if len(self.answers) > self.capacity:
                  del self.answers[next(iter(self.answers))]
    new: |2
              self.answers = dict(list(self.answers.items())[-self.capacity :])
