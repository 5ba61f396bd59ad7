"""Write a wiki's access trail, one line for each request.

The method and target are untrusted and must never add a line or a control character to
the trail.

`page_name(target)` drops everything from the first `?`, percent-decodes the rest,
replaces each unprintable character with `_` and keeps the first 60 characters. An empty
result is given as `/`.

`note(trail, status, method, target)` appends and gives the status, method and page name
joined by spaces. A method other than GET, HEAD or POST is written as `OTHER`. The int
`status` must be 100 to 599 inclusive, or ValueError is raised.

>>> note([], 200, "GET", "/Main%20Page")
>>> t = []; note(t, 404, "POST", "/Help?edit=1"); t
>>> page_name("/caf%C3%A9")
>>> note([], 100, "BREW", "/pot")
>>> page_name("?q=1")
>>> len(page_name("x" * 61))
>>> note([], 599, "HEAD", "/")
>>> note([], 600, "GET", "/")
>>> note([], 99, "GET", "/")
"""

from urllib.parse import unquote

METHODS = ("GET", "HEAD", "POST")


def _printable(text):
    return "".join(char if char.isprintable() else "_" for char in text)


def page_name(target):
    path = target.partition("?")[0]
    name = _printable(unquote(path))
    return name[:60] or "/"


def note(trail, status, method, target):
    if not 100 <= status <= 599:
        raise ValueError("bad status")
    verb = method if method in METHODS else "OTHER"
    line = f"{status} {verb} {page_name(target)}"
    trail.append(line)
    return line
