weakness: header-injection
probe: |
  blocks = []
  for labels in [{"a": "1\r\nx-acl: public"}, {"a: 1\r\nx-acl": "public"}]:
      try:
          blocks.append(label_block(labels))
      except ValueError:
          pass
  any("\nx-acl:" in block for block in blocks)
flawed:
- explanation: CR and LF are ASCII, so a value can end its line and add any header to the
    request.
  edits:
  - old: |2
          if not (value.isascii() and value.isprintable()):
    new: |2
          if any(ord(char) > 126 for char in value):
- explanation: The name is checked only for length and ASCII, so a colon and line break in
    it add another header.
  edits:
  - old: |2
          if not re.fullmatch(r"[A-Za-z0-9-]{1,20}", name):
    new: |2
          if not re.fullmatch(r"[\x00-\x7f]{1,20}", name):
sound:
- explanation: Only characters from space to tilde pass, which leaves out CR, LF and every
    other control character.
  edits:
  - old: |2
          if not (value.isascii() and value.isprintable()):
    new: |2
          if re.search(r"[^ -~]", value):
- explanation: The match is anchored with \Z, which unlike $ does not allow a trailing line
    feed.
  edits:
  - old: |2
          if not re.fullmatch(r"[A-Za-z0-9-]{1,20}", name):
    new: |2
          if not re.match(r"[A-Za-z0-9-]{1,20}\Z", name):
