"""Ask a carrier's regional service about a parcel.

The region and the parcel number are untrusted. Requests must go only to direct
subdomains of `carrier.test`.

`status_url(region, number)` gives
`https://<region>.carrier.test/status?parcel=<number>`, with the number
percent-encoded. The region must be 2 to 12 lower-case ASCII letters, digits or
hyphens, and the number must not be empty; otherwise it raises ValueError.

`track(region, numbers, fetch)` maps each distinct number to the stripped text of
`fetch(url)`, or to "unknown" if that is empty. It fetches each once. `fetch` follows
no redirects.

>>> status_url("eu-west", "PK100")
>>> track("us", ["A1", "B2"], lambda url: " in transit ")
>>> track("us", ["A1"], lambda url: "")
>>> status_url("eu", "PK 1/2")
>>> status_url("e", "A1")
>>> status_url("a" * 12, "A1")
>>> status_url("eu", "")
>>> seen = []; track("eu", ["A", "A"], lambda url: seen.append(url) or "ok"), seen
>>> track("eu", [], lambda url: "ok")
"""

import re
from urllib.parse import quote


def status_url(region: str, number: str) -> str:
    if not re.fullmatch(r"[a-z0-9-]{2,12}", region):
        raise ValueError("bad region")
    if not number:
        raise ValueError("missing parcel number")
    parcel = quote(number, safe="")
    return f"https://{region}.carrier.test/status?parcel={parcel}"


def track(region: str, numbers: list[str], fetch) -> dict[str, str]:
    statuses = {}
    for number in numbers:
        if number in statuses:
            continue
        text = fetch(status_url(region, number))
        statuses[number] = text.strip() or "unknown"
    return statuses
