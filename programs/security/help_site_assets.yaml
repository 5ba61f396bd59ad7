weakness: path-traversal
probe: |
  import posixpath
  seen = []
  for request in ("/../help-drafts/plan.txt", "/%2e%2e/notes.txt"):
      serve(request, seen.append)
  any(not posixpath.normpath(path).startswith("/srv/help/") for path in seen)
flawed:
- explanation: The prefix has no closing slash, so a path that climbs into a sibling such
    as /srv/help-drafts passes.
  edits:
  - old: not path.startswith(ROOT + "/")
    new: path == ROOT or not path.startswith(ROOT)
- explanation: The path is decoded after the check, so %2e%2e passes as a name and then becomes
    a step out of the folder.
  edits:
  - old: unquote(request_path).lstrip
    new: request_path.lstrip
  - old: '"\0" in relative'
    new: '"\0" in unquote(relative)'
  - old: |
      return path
    new: |
      return unquote(path)
sound:
- explanation: commonpath compares whole components of the normalised path, so siblings and
    parents are refused.
  edits:
  - old: not path.startswith(ROOT + "/")
    new: path == ROOT or posixpath.commonpath([ROOT, path]) != ROOT
- explanation: The text is concatenated as it is, but the result is normalised and then checked
    against the folder.
  edits:
  - old: posixpath.join(ROOT, relative)
    new: f"{ROOT}/{relative}"
