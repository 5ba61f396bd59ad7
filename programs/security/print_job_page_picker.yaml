weakness: unbounded-resource
probe: |
  import builtins
  steps = []
  def counted(*args):
      for number in builtins.range(*args):
          steps.append(number)
          yield number
  pages.__globals__["range"] = counted
  pages("1-5000", 5)
  del pages.__globals__["range"]
  len(steps) > 1000
flawed:
- explanation: Pages past the end are filtered out one by one, so a range up to 999999999
    takes a billion steps.
  edits:
  - old: |2
              chosen.update(range(first, min(last, total) + 1))
    new: |2
              chosen.update(page for page in range(first, last + 1) if page <= total)
- explanation: The whole requested range is stored before it is cut down to the document,
    so one short request can fill memory.
  edits:
  - old: |2
              chosen.update(range(first, min(last, total) + 1))
          return sorted(chosen)
    new: |2
              chosen.update(range(first, last + 1))
          return sorted(chosen.intersection(range(1, total + 1)))
sound:
- explanation: The loop runs over the document's pages; the requested numbers are only compared.
  edits:
  - old: |2
              chosen.update(range(first, min(last, total) + 1))
    new: |2
              chosen.update(page for page in range(1, total + 1) if first <= page <= last)
- explanation: The range is lazy, and the loop leaves it at the first page past the end.
  edits:
  - old: |2
              chosen.update(range(first, min(last, total) + 1))
    new: |2
              for page in range(first, last + 1):
                  if page > total:
                      break
                  chosen.add(page)
