weakness: redos
probe: |
  import time
  query = "*a" * 8 + "*b"
  search(query, ["a"])
  start = time.process_time()
  search(query, ["a" * 27])
  time.process_time() - start > 0.015
flawed:
- explanation: Each star becomes an independent greedy wildcard, so a query with many stars
    tries every way of placing its pieces in a title that does not match.
  edits:
  - old: '"".join(f"(?>.*?{part})" for part in parts[1:-1])'
    new: '"".join(".*" + part for part in parts[1:-1])'
- explanation: Skipping empty pieces and matching lazily does not stop backtracking; a query
    that alternates stars and letters still tries every placement.
  edits:
  - old: f"(?>.*?{part})" for part in parts[1:-1]
    new: f"(?:.*?{part})" for part in parts[1:-1] if part
sound:
- explanation: A lookahead is never re-entered and the backreference consumes just what it
    found, so each piece is placed once.
  edits:
  - old: pattern += "".join(f"(?>.*?{part})" for part in parts[1:-1])
    new: |-
      for index, part in enumerate(parts[1:-1]):
                  pattern += f"(?=(?P<p{index}>.*?{part}))(?P=p{index})"
- explanation: The possessive repeat runs to the first occurrence of each piece and gives
    nothing back, so placements are never retried.
  edits:
  - old: f"(?>.*?{part})" for part in parts[1:-1]
    new: f"(?:(?!{part}).)*+{part}" for part in parts[1:-1]
