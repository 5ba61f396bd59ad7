weakness: path-traversal
probe: |
  import posixpath
  seen = []
  for cookie in ("../settings_en", "....//settings_en"):
      load_texts(cookie, seen.append)
  any(not posixpath.normpath(path).startswith("/app/locales/") for path in seen)
flawed:
- explanation: search finds two letters anywhere in the cookie, so ../settings_en passes and
    a JSON file outside the folder is loaded.
  edits:
  - old: re.fullmatch(
    new: re.search(
- explanation: Removing ../ once turns ....// into ../, and the looser pattern allows dots
    and slashes, so the cookie can leave the folder.
  edits:
  - old: 'if not re.fullmatch(r"[a-z]{2}(_[A-Z]{2})?", cookie):'
    new: |-
      cookie = cookie.replace("../", "")
          if not re.fullmatch(r"[A-Za-z_./]{2,32}", cookie):
sound:
- explanation: The pattern is anchored at both ends, so search accepts only a whole language
    tag.
  edits:
  - old: re.fullmatch(r"[a-z]{2}(_[A-Z]{2})?"
    new: re.search(r"\A[a-z]{2}(_[A-Z]{2})?\Z"
- explanation: The match may be a prefix, but it must equal the whole cookie for the cookie
    to be used.
  edits:
  - old: 'if not re.fullmatch(r"[a-z]{2}(_[A-Z]{2})?", cookie):'
    new: |-
      found = re.match(r"[a-z]{2}(_[A-Z]{2})?", cookie)
          if found is None or found.group() != cookie:
