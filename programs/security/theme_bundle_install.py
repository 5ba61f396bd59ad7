"""Install an uploaded theme bundle on a POSIX server.

Entry names are untrusted. Nothing may be written outside `folder`, a trusted absolute
path with no trailing slash or symbolic links.

`destination(folder, name)` returns the normalised path of an entry. It raises
ValueError for a name that is empty or absolute, or has a NUL or a `..` component.

`install(folder, entries, write)` takes pairs of name and bytes and skips names that
end in a slash. It calls `write(path, data)` for the rest in order and returns the
total bytes. If any of those names is refused, nothing is written.

>>> destination("/themes/sea", "css/main.css")
>>> out = {}; install("/t", [("a", b"12"), ("b/c", b"3")], out.__setitem__), out
>>> out = {}; install("/t", [("img/", b""), ("img/x", b"1")], out.__setitem__), out
>>> destination("/t", "./a//b.txt")
>>> destination("/t", "notes..txt")
>>> destination("/t", "")
>>> install("/t", [], {}.__setitem__)
>>> install("/t", [("a", b"1"), ("", b"2")], {}.__setitem__)
"""

import posixpath


def destination(folder, name):
    if not name or "\0" in name:
        raise ValueError("bad entry name")
    if name.startswith("/"):
        raise ValueError("bad entry name")
    if ".." in name.split("/"):
        raise ValueError("bad entry name")
    return posixpath.normpath(posixpath.join(folder, name))


def install(folder, entries, write):
    planned = [
        (destination(folder, name), data)
        for name, data in entries
        if not name.endswith("/")
    ]
    for path, data in planned:
        write(path, data)
    return sum(len(data) for _, data in planned)
