weakness: log-injection
probe: |
  line = note([], 404, "GET", "/a%0A200 POST /Admin%0D200 POST /Admin")
  len(line.splitlines()) > 1
flawed:
- explanation: The path is cleaned before it is decoded, so %0A turns into a real line break
    afterwards.
  edits:
  - old: |2
          name = _printable(unquote(path))
    new: |2
          name = unquote(_printable(path))
- explanation: Only line feeds are replaced; carriage returns and terminal escapes still reach
    the trail and can fake an entry.
  edits:
  - old: |2
          return "".join(char if char.isprintable() else "_" for char in text)
    new: |2
          return "".join("_" if char == "\n" else char for char in text)
sound:
- explanation: The decoded name skips cleaning only when every character in it is printable.
  edits:
  - old: |2
          name = _printable(unquote(path))
    new: |2
          name = unquote(path)
          if not name.isprintable():
              name = _printable(name)
- explanation: The name is cleaned after decoding and cutting, on its way out.
  edits:
  - old: |2
          name = _printable(unquote(path))
          return name[:60] or "/"
    new: |2
          name = unquote(path)
          return _printable(name[:60]) or "/"
