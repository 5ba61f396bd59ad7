"""Load interface texts for the language named in a cookie.

The cookie is untrusted. Only files under `/app/locales` may be read.

`candidates(cookie)` lists the languages to try. A valid cookie is two lower-case
ASCII letters, optionally followed by an underscore and two capitals. The list holds
the cookie, its first two letters and "en", in that order without repeats. Any other
cookie gives just "en".

`load_texts(cookie, read)` calls `read("/app/locales/<language>.json")` for each,
which gives JSON text of an object, or None if missing. It merges the objects, earlier
languages winning.

>>> candidates("pt_BR")
>>> load_texts("de", {"/app/locales/de.json": '{"hi": "Hallo"}',
...     "/app/locales/en.json": '{"hi": "Hello", "bye": "Bye"}'}.get)
>>> candidates("fr")
>>> candidates("en"), candidates("en_GB")
>>> candidates("")
>>> candidates("42")
>>> load_texts("fr", {}.get)
>>> seen = []; load_texts("es_MX", seen.append), seen
"""

import json
import re

LOCALES = "/app/locales"
DEFAULT = "en"


def candidates(cookie: str) -> list[str]:
    if not re.fullmatch(r"[a-z]{2}(_[A-Z]{2})?", cookie):
        return [DEFAULT]
    return list(dict.fromkeys([cookie, cookie[:2], DEFAULT]))


def load_texts(cookie: str, read) -> dict[str, str]:
    texts = {}
    for language in reversed(candidates(cookie)):
        source = read(f"{LOCALES}/{language}.json")
        if source is not None:
            texts.update(json.loads(source))
    return texts
