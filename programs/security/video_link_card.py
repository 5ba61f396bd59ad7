r"""Build cards for video links posted in a chat.

Links are untrusted. The server may contact only `clips.test`, `talks.test` and their
subdomains.

`is_supported(url)` is True for a link that starts with `https://`, names one of those
hosts in any letter case, has no port or credentials, and holds only printable ASCII
other than spaces and backslashes.

`link_card(url, fetch)` gives None for an unsupported link. Otherwise it returns the
`url` and, as `title`, the first line of `fetch(url)`, stripped and cut to 40
characters, or "Untitled" if that is empty. `fetch` follows no redirects.

>>> link_card("https://clips.test/v/1", lambda url: "Otters\nA short film")
>>> link_card("https://www.talks.test/9", lambda url: "")
>>> link_card("https://news.test/a", lambda url: "News")
>>> is_supported("http://clips.test/v/1")
>>> is_supported("https://CLIPS.test?v=2")
>>> is_supported("https://clips.test/a b")
>>> is_supported(""), is_supported("https://clips.test")
>>> link_card("https://clips.test/2", lambda url: " " + "x" * 41)
"""

import re

PROVIDERS = ("clips.test", "talks.test")
LINK = re.compile(r"https://([A-Za-z0-9.-]+)(?:[/?#].*)?")


def is_supported(url):
    if "\\" in url or not all("!" <= char <= "~" for char in url):
        return False
    found = LINK.fullmatch(url)
    if found is None:
        return False
    host = found.group(1).lower()
    return any(host == name or host.endswith("." + name) for name in PROVIDERS)


def link_card(url, fetch):
    if not is_supported(url):
        return None
    title = fetch(url).partition("\n")[0].strip()
    return {"url": url, "title": title[:40] or "Untitled"}
