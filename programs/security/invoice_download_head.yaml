weakness: header-injection
probe: |
  "\nX-Extra" in response_head("a.pdf\r\nX-Extra: 1", 1)
flawed:
- explanation: The allowed class uses \s, which includes CR and LF, so a name can end the
    header line and the whole head.
  edits:
  - old: |2
          cleaned = re.sub(r"[^A-Za-z0-9 ._-]", "_", name)
    new: |2
          cleaned = re.sub(r"[^\w\s.-]", "_", name, flags=re.ASCII)
- explanation: Only slashes and quotes are replaced, so CR and LF in a name start a new header.
  edits:
  - old: |2
          cleaned = re.sub(r"[^A-Za-z0-9 ._-]", "_", name)
    new: |2
          cleaned = re.sub(r'[/\\"]', "_", name)
sound:
- explanation: In ASCII mode \w is letters, digits and the underscore, and the only whitespace
    allowed is the plain space.
  edits:
  - old: |2
          cleaned = re.sub(r"[^A-Za-z0-9 ._-]", "_", name)
    new: |2
          cleaned = re.sub(r"[^\w .-]", "_", name, flags=re.ASCII)
- explanation: Splitting on every disallowed character and joining with underscores leaves
    no line break or quote.
  edits:
  - old: |2
          cleaned = re.sub(r"[^A-Za-z0-9 ._-]", "_", name)
    new: |2
          cleaned = "_".join(re.split(r"[^A-Za-z0-9 ._-]", name))
