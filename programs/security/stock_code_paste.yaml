weakness: redos
probe: |
  import time
  read_codes("A")
  start = time.process_time()
  read_codes("A" * 21 + "!")
  time.process_time() - start > 0.015
flawed:
- explanation: The hyphen is optional inside the repeated group, so a run of letters can be
    split in exponentially many ways before a bad last character fails the match; 40 characters
    is far too many.
  edits:
  - old: (?:-[A-Z0-9]+)*
    new: (?:-?[A-Z0-9]+)*
- explanation: The repeated group can match a run of letters in any number of pieces, so a
    short code with a bad ending backtracks exponentially.
  edits:
  - old: '[A-Z0-9]+(?:-[A-Z0-9]+)*'
    new: (?:[A-Z0-9]+-?)*[A-Z0-9]
sound:
- explanation: The quantifiers are nested, but each repeat must end in a hyphen, so there
    is one way to split the text.
  edits:
  - old: '[A-Z0-9]+(?:-[A-Z0-9]+)*'
    new: (?:[A-Z0-9]+-)*[A-Z0-9]+
- explanation: Each repeat takes exactly one letter or digit, with or without a hyphen before
    it, so the match is unambiguous.
  edits:
  - old: '[A-Z0-9]+(?:-[A-Z0-9]+)*'
    new: '[A-Z0-9](?:-?[A-Z0-9])*'
