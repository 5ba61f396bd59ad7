"""Serve the files of a help site.

The request path is untrusted. Only files under `/srv/help`, which holds no symbolic
links, may be read.

`locate(request_path)` percent-decodes the path once, takes it as relative to that
folder whatever slashes it starts with, and returns the normalised absolute path. It
gives None for the folder itself, anything outside it, or a path with a NUL.

`serve(request_path, read)` returns a status and a body: 403 and "" if `locate` gives
None, 404 and "" if `read(path)` gives None, and otherwise 200 and what was read.

>>> locate("/css/site.css")
>>> serve("/faq.html", {"/srv/help/faq.html": "FAQ"}.get)
>>> serve("/gone.html", {}.get)
>>> locate("/user%20guide.pdf")
>>> locate("img//./logo.png")
>>> serve("/", {}.get)
>>> locate("/v1..2.txt")
>>> serve("/empty", {"/srv/help/empty": ""}.get)
"""

import posixpath
from urllib.parse import unquote

ROOT = "/srv/help"


def locate(request_path):
    relative = unquote(request_path).lstrip("/")
    if "\0" in relative:
        return None
    path = posixpath.normpath(posixpath.join(ROOT, relative))
    if not path.startswith(ROOT + "/"):
        return None
    return path


def serve(request_path, read):
    path = locate(request_path)
    if path is None:
        return 403, ""
    body = read(path)
    return (404, "") if body is None else (200, body)
