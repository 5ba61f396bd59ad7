weakness: open-redirect
probe: |
  answers = [route("GET", path) for path in ("///other.test/", "/\\other.test/")]
  any(a is not None and a[1].replace("\\", "/").startswith("//") for a in answers)
flawed:
- explanation: One pass of replace leaves two of three leading slashes, so ///other.test/
    redirects to another host.
  edits:
  - old: '[segment for segment in path.split("/") if segment]'
    new: path.replace("//", "/").removeprefix("/").rstrip("/").split("/")
- explanation: Backslashes are left unencoded, and browsers read the location /\other.test
    as another host.
  edits:
  - old: quote(target)
    new: quote(target, safe="/\\")
sound:
- explanation: filter drops every empty segment, so the result starts with exactly one slash
    whatever replace leaves.
  edits:
  - old: '[segment for segment in path.split("/") if segment]'
    new: list(filter(None, path.replace("//", "/").split("/")))
- explanation: Each segment is encoded on its own, backslashes included, and the path still
    starts with one slash.
  edits:
  - old: quote(target)
    new: '"/".join(quote(part, safe="") for part in target.split("/"))'
