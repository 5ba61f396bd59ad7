weakness: log-injection
probe: |
  log = []
  import_rows([("Z\nrow 7: ok", "1"), ("A1", "x\nrow 8: ok")], ["A1"], log)
  any(len(line.splitlines()) > 1 for line in log)
flawed:
- explanation: The raw count goes into the exception's message, which the caller logs, so
    a line break in it forges a log line.
  edits:
  - old: |2
              raise ValueError(f"bad count {text[:20]!r}")
    new: |2
              raise ValueError(f"bad count '{text[:20]}'")
- explanation: The !s conversion and the length limit escape nothing, so a line break in a
    SKU forges a log line.
  edits:
  - old: |2
                  log.append(f"row {number}: unknown sku {sku[:20]!r}")
    new: |2
                  log.append(f"row {number}: unknown sku '{sku!s:.20}'")
sound:
- explanation: The raw text is concatenated only after repr has escaped its line breaks.
  edits:
  - old: |2
              raise ValueError(f"bad count {text[:20]!r}")
    new: |2
              raise ValueError("bad count " + repr(text[:20]))
- explanation: Formatting a list applies repr to its item, so the SKU is escaped; the slice
    only drops the brackets.
  edits:
  - old: |2
                  log.append(f"row {number}: unknown sku {sku[:20]!r}")
    new: |2
                  log.append(f"row {number}: unknown sku {str([sku[:20]])[1:-1]}")
