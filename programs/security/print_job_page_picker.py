"""Read the pages that a visitor asks a print kiosk for.

The request is untrusted; the work done on it must stay in proportion to the document,
whatever numbers it names.

`bounds(part)` turns `N` or `FIRST-LAST`, each 1 to 9 ASCII digits, into a pair of first
and last page. Any other form, page 0 or a backward range raises ValueError.

`pages(request, total)` gives the sorted, distinct pages of the comma-separated parts,
ignoring whitespace around each part and pages beyond `total`. A blank request means
every page. A request over 100 characters raises ValueError.

>>> pages("1-3, 7", 10)
>>> pages("4,2,2-3", 5)
>>> pages("", 3)
>>> pages("4-9", 5)
>>> pages("8", 5)
>>> bounds("3-3")
>>> bounds("3-2")
>>> bounds("0")
>>> bounds("two")
>>> pages("1" + " " * 99, 2)
>>> pages("1" + " " * 100, 2)
"""

import re


def bounds(part):
    match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
    if not match:
        raise ValueError("bad range")
    first, last = int(match[1]), int(match[2] or match[1])
    if not 1 <= first <= last:
        raise ValueError("bad range")
    return first, last


def pages(request, total):
    if len(request) > 100:
        raise ValueError("request too long")
    if not request.strip():
        return list(range(1, total + 1))
    chosen = set()
    for part in request.split(","):
        first, last = bounds(part.strip())
        chosen.update(range(first, min(last, total) + 1))
    return sorted(chosen)
