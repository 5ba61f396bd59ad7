"""Choose where a browser goes after signing in.

The query string is untrusted. The browser must stay on this site.

`is_local(target)` is True for text that starts with exactly one slash and holds only
printable ASCII other than spaces and backslashes.

`after_login(query, first_visit=False)` returns status 303 and a location. A first
visit goes to `/welcome`. Otherwise the location is the first non-empty `next`
parameter, decoded, if that is local, and `/home` if it is not or there is none.

>>> after_login("next=/orders/7")
>>> after_login("lang=en")
>>> after_login("next=/orders", True)
>>> after_login("next=%2Fsearch%3Fq%3Dtea")
>>> after_login("next=&next=/a&next=/b")
>>> after_login("next=orders")
>>> is_local("/"), is_local("")
>>> is_local("/my page"), is_local("/a//b")
"""

from urllib.parse import parse_qs

HOME = "/home"


def is_local(target):
    if not all("!" <= char <= "~" for char in target):
        return False
    if "\\" in target:
        return False
    return target.startswith("/") and not target.startswith("//")


def after_login(query, first_visit=False):
    if first_visit:
        return 303, "/welcome"
    targets = parse_qs(query).get("next")
    if not targets or not is_local(targets[0]):
        return 303, HOME
    return 303, targets[0]
