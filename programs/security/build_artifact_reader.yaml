weakness: path-traversal
probe: |
  import posixpath
  def realpath(path):
      path = posixpath.normpath(path)
      return {"/w/report": "/other/notes"}.get(path, path)
  seen = []
  try:
      Workspace("/w", realpath, lambda path: seen.append(realpath(path))).get("report")
  except PermissionError:
      pass
  "/other/notes" in seen
flawed:
- explanation: The check is on the normalised text and links are resolved only afterwards,
    so a link in the workspace leads to a file outside it.
  edits:
  - old: path = self.realpath(posixpath.join
    new: path = posixpath.normpath(posixpath.join
  - old: self.read(path)
    new: self.read(self.realpath(path))
- explanation: Only the parent folder is resolved, so a file that is itself a link to somewhere
    outside is read.
  edits:
  - old: path = self.realpath(posixpath.join(self.root, name))
    new: |-
      folder, leaf = posixpath.split(posixpath.join(self.root, name))
              path = posixpath.normpath(posixpath.join(self.realpath(folder), leaf))
sound:
- explanation: The prefix test without a slash is followed by a test that the next character
    is one, both on the resolved path.
  edits:
  - old: 'if not path.startswith(self.root + "/"):'
    new: |-
      rest = path[len(self.root) :]
              if not path.startswith(self.root) or rest[:1] != "/":
- explanation: The resolved path is made relative to the root and refused if it is the root
    or starts with a step up.
  edits:
  - old: 'if not path.startswith(self.root + "/"):'
    new: 'if posixpath.relpath(path, self.root).split("/")[0] in (".", ".."):'
