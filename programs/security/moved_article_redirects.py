"""Redirect old article addresses to the new help centre.

The path is untrusted and must affect nothing in the response but the last part of the
`Location` address.

`new_location(path)` takes `/kb/SLUG`, percent-decodes the slug, lower-cases it and
gives `https://help.test/find?q=` followed by the slug, percent-encoded again with
slashes encoded too. It gives None for a path that lacks that prefix, has an empty slug
or is over 100 characters.

`respond(path)` gives `HTTP/1.1 301 Moved` and a `Location` header, or `HTTP/1.1 404 Not
Found` if there is no new location. Lines end in CRLF and a blank line follows.

>>> new_location("/kb/Reset-Password")
>>> respond("/kb/billing")
>>> respond("/blog/news")
>>> new_location("/kb/My%20Account")
>>> new_location("/kb/")
>>> len(new_location("/kb/" + "a" * 96))
>>> new_location("/kb/" + "a" * 97)
>>> new_location("/kb/%41pps")
"""

from urllib import parse

SEARCH = "https://help.test/find?q="


def new_location(path):
    if not path.startswith("/kb/"):
        return None
    if path == "/kb/":
        return None
    if len(path) > 100:
        return None
    slug = parse.unquote(path.removeprefix("/kb/")).lower()
    return SEARCH + parse.quote(slug, safe="")


def respond(path):
    location = new_location(path)
    if location is None:
        return "HTTP/1.1 404 Not Found\r\n\r\n"
    return f"HTTP/1.1 301 Moved\r\nLocation: {location}\r\n\r\n"
