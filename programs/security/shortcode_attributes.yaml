weakness: redos
probe: |
  import time
  start = time.process_time()
  for body in ("x" * 20, "\\" * 29):
      try:
          parse_attributes('alt="' + body)
      except ValueError:
          pass
  time.process_time() - start > 0.015
flawed:
- explanation: A repeated run inside a repeated group splits plain text in exponentially many
    ways when the closing quote is missing.
  edits:
  - old: (?:[^"\\]|\\.)*
    new: (?:[^"\\]+|\\.)*
- explanation: Both alternatives can take a backslash, so an unclosed value full of backslashes
    backtracks exponentially.
  edits:
  - old: (?:[^"\\]|\\.)*
    new: (?:\\.|[^"])*
sound:
- explanation: Each repeat of the outer group must start with a backslash, which the inner
    run cannot take, so there is one way to match.
  edits:
  - old: (?:[^"\\]|\\.)*
    new: '[^"\\]*(?:\\.[^"\\]*)*'
- explanation: The inner run is possessive and never gives characters back, so it cannot be
    split again.
  edits:
  - old: (?:[^"\\]|\\.)*
    new: (?:[^"\\]++|\\.)*
