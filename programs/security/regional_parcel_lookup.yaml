weakness: ssrf
probe: |
  from urllib.parse import urlsplit
  seen = []
  try:
      track("db.test#", ["A1"], lambda url: seen.append(url) or "")
  except ValueError:
      pass
  any(urlsplit(url).hostname == "db.test" for url in seen)
flawed:
- explanation: Only the start of the region is checked, so a region such as db.test# ends
    the host early and picks the server.
  edits:
  - old: re.fullmatch(
    new: re.match(
- explanation: 'Refusing slashes, colons and at signs is not enough; a # or ? also ends the
    host, so the region can name any server.'
  edits:
  - old: not re.fullmatch(r"[a-z0-9-]{2,12}", region)
    new: not 2 <= len(region) <= 12 or re.search(r"[/:@]", region)
sound:
- explanation: The pattern is anchored at the very end, so match covers the whole region.
  edits:
  - old: re.fullmatch(r"[a-z0-9-]{2,12}"
    new: re.match(r"[a-z0-9-]{2,12}\Z"
- explanation: The search refuses every character outside the allowed set, so the region stays
    a single host label.
  edits:
  - old: not re.fullmatch(r"[a-z0-9-]{2,12}", region)
    new: not 2 <= len(region) <= 12 or re.search(r"[^a-z0-9-]", region)
