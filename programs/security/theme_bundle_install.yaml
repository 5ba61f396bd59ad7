weakness: path-traversal
probe: |
  out = {}
  for name in ("/themes/other/a.css", "css/../../other/a.css"):
      try:
          install("/themes/sea", [(name, b"x")], out.__setitem__)
      except ValueError:
          pass
  "/themes/other/a.css" in out
flawed:
- explanation: Absolute names are not refused, and join drops the folder when given one, so
    an entry can be written anywhere.
  edits:
  - old: |-
      if name.startswith("/"):
              raise ValueError("bad entry name")
          if ".."
    new: if ".."
- explanation: Only a leading step up is refused, so css/../../other leaves the folder.
  edits:
  - old: '".." in name.split("/")'
    new: name.split("/")[0] == ".."
sound:
- explanation: Wrapping the name in slashes makes the substring test find a .. component in
    any position.
  edits:
  - old: '".." in name.split("/")'
    new: '"/../" in f"/{name}/"'
- explanation: Absolute names and .. components are already refused, so plain concatenation
    stays inside the folder.
  edits:
  - old: posixpath.join(folder, name)
    new: folder + "/" + name
