"""Choose a media type from an Accept header.

`parse_accept(header)` maps each comma-separated media range, trimmed and lower-cased,
to its weight: the float after an optional ";q=", otherwise 1.0. Entries whose range
has no "/", or whose weight isn't a number from 0 to 1 inclusive, are dropped. The
last valid duplicate wins.

`choose(header, offers)` returns the offer with the highest weight, as given; the
earliest wins ties. An offer's weight comes from the most specific range present,
ignoring case: its exact type, then "type/*", then "*/*". Offers that are unmatched or
weigh 0 are never chosen, and None means nothing is acceptable. A header that is None
or blank selects the first offer. No offers always raises ValueError.

>>> choose("text/html;q=0.5, image/png", ["text/html", "image/png"])
>>> parse_accept("Text/HTML, */*;q=0.1")
>>> choose("text/*;q=0.8, */*;q=0.2", ["image/gif", "Text/CSV"])
>>> parse_accept("a/b;q=0, c/d;q=1, e/f;q=1.1, g/h;q=-0.1")
>>> parse_accept("html, a/b;q=high, c/d;q=0.3, c/d;q=0.2")
>>> choose("text/*, text/csv;q=0", ["text/csv", "text/xml"])
>>> choose("*/*", ["a/b", "c/d"])
>>> choose("a/b;q=0", ["a/b", "c/d"])
>>> choose(None, ["a/b", "c/d"]), choose(" ", ["c/d", "a/b"])
>>> choose("*/*", [])
"""


def parse_accept(header):
    weights = {}
    for entry in header.lower().split(","):
        media, marker, raw = entry.partition(";q=")
        if "/" not in media:
            continue
        try:
            weight = float(raw) if marker else 1.0
        except ValueError:
            continue
        if 0 <= weight <= 1:
            weights[media.strip()] = weight
    return weights


def _weight_of(offer, weights):
    family = offer.partition("/")[0]
    for candidate in (offer, f"{family}/*", "*/*"):
        if candidate in weights:
            return weights[candidate]
    return 0


def choose(header, offers):
    if not offers:
        raise ValueError("nothing to offer")
    if header is None:
        return offers[0]
    if not header.strip():
        return offers[0]
    weights = parse_accept(header)
    best, best_weight = None, 0
    for offer in offers:
        weight = _weight_of(offer.lower(), weights)
        if weight > best_weight:
            best, best_weight = offer, weight
    return best
