"""Download a calendar feed that a member subscribes to.

The URL and all responses are untrusted. Every request must go to one of the
operator's `hosts`.

`check_url(url, hosts)` returns the URL if it starts with `https://`, then one of
`hosts` exactly, then a slash. Otherwise it raises ValueError.

`download(url, hosts, get, max_hops=3)` calls `get(url)`, which makes one request and
returns a status and a text. Status 200 returns the text. For 301 and 302 the text is
the next location, possibly relative; at most `max_hops` are followed. A refused URL
raises ValueError; other statuses and further hops raise LookupError.

>>> download("https://cal.test/a", ["cal.test"], lambda url: (200, "EVENTS"))
>>> r = [(302, "/b"), (200, "B")]; download(
...     "https://cal.test/a", ["cal.test"], lambda url: r.pop(0), 1)
>>> check_url("https://cal.test/team.ics", ["cal.test"])
>>> check_url("http://cal.test/a", ["cal.test"])
>>> download("https://news.test/a", ["cal.test"], lambda url: (200, "A"))
>>> download("https://cal.test/a", ["cal.test"], lambda url: (404, ""))
>>> download("https://cal.test/a", ["cal.test"], lambda url: (301, "/a"))
>>> r = [(301, "https://b.test/c"), (200, "C")]; download(
...     "https://a.test/", ["a.test", "b.test"], lambda url: r.pop(0))
>>> r = [(302, "/b"), (200, "B")]; download(
...     "https://cal.test/a", ["cal.test"], lambda url: r.pop(0), 0)
"""

from urllib.parse import urljoin

REDIRECTS = (301, 302)


def check_url(url, hosts):
    if not any(url.startswith(f"https://{host}/") for host in hosts):
        raise ValueError("feed host is not allowed")
    return url


def download(url, hosts, get, max_hops=3):
    current = check_url(url, hosts)
    for _ in range(max_hops + 1):
        status, text = get(current)
        if status == 200:
            return text
        if status not in REDIRECTS:
            raise LookupError(f"feed answered {status}")
        current = check_url(urljoin(current, text), hosts)
    raise LookupError("too many redirects")
