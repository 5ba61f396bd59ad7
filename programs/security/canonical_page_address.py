"""Move visitors to the canonical address of a page.

The path and query are untrusted; the server has decoded the path and left the query
encoded, free of control characters. A redirect must never lead off this site.

`canonical(path)` gives the path with one leading slash, no empty segments, no
trailing slash and no final `index.html` segment. The top page is `/`.

`route(method, path, query="")` returns None if the method is not GET or HEAD, or the
path is already canonical. Otherwise it returns 301 and the percent-encoded canonical
path, followed by `?` and the query if there is one.

>>> route("GET", "/docs/")
>>> route("GET", "/docs/index.html", "v=2")
>>> route("GET", "/docs")
>>> route("POST", "/docs/")
>>> route("HEAD", "/a//b/")
>>> canonical("/"), canonical(""), canonical("/index.html")
>>> route("GET", "/user guide/")
>>> canonical("/index.html/a")
"""

from urllib.parse import quote


def canonical(path: str) -> str:
    segments = [segment for segment in path.split("/") if segment]
    while segments and segments[-1] == "index.html":
        segments.pop()
    return "/" + "/".join(segments)


def route(method: str, path: str, query: str = "") -> tuple[int, str] | None:
    if method not in ("GET", "HEAD"):
        return None
    target = canonical(path)
    if target == path:
        return None
    location = quote(target)
    if query:
        location += "?" + query
    return 301, location
