"""Collect files from a finished build's read-only workspace.

The names and the workspace's contents, which may include symbolic links, are
untrusted. No file outside the workspace may be read.

`Workspace(root, realpath, read)` takes a trusted absolute folder other than `/`, a
function that resolves links and dots as `os.path.realpath` does, and `read(path)`,
which follows links and gives None for a missing file.

`get(name)` reads the name, relative to the root. It raises PermissionError unless the
file really lies below the root. `collect(names)` maps names to contents, leaving out
missing files.

>>> Workspace("/w", str, {"/w/out.log": "ok"}.get).get("out.log")
>>> Workspace("/w", str, {"/w/a": "1", "/w/b": "2"}.get).collect(["a", "c"])
>>> Workspace("/w", str, {}.get).get("dist/app.js")
>>> Workspace("/w", str, {"/w/a": ""}.get).collect(["a"])
>>> Workspace("/w", str, {}.get).collect([])
>>> Workspace("/w", lambda p: p.replace("latest", "v2"),
...     {"/w/v2": "two", "/w/latest": "two"}.get).get("latest")
>>> Workspace("/w", lambda p: p.replace("/w", "/d"), {"/d/a": "1"}.get).get("a")
>>> Workspace("/w", lambda p: p.rstrip("/"), {}.get).get("")
"""

import posixpath


class Workspace:
    def __init__(self, root, realpath, read):
        self.root = realpath(root)
        self.realpath = realpath
        self.read = read

    def get(self, name):
        path = self.realpath(posixpath.join(self.root, name))
        if not path.startswith(self.root + "/"):
            raise PermissionError("not in the workspace")
        return self.read(path)

    def collect(self, names):
        found = {}
        for name in names:
            content = self.get(name)
            if content is not None:
                found[name] = content
        return found
