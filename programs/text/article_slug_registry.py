"""Give articles unique URL slugs.

`slugify(title, limit=20)` lower-cases the title, deletes apostrophes, reads "&" as the
word "and", and joins the runs of ASCII letters and digits with "-". It keeps as many
leading whole words as fit in `limit` characters; a first word that is too long is cut
to the limit. A title without words, or a limit below 1, raises ValueError.

`Registry(reserved=())` hands out slugs. `assign(article, title)` returns the article's
existing slug if it has one. Otherwise it takes the title's default slug, appending
"-2", "-3" and so on (the first that is free, even past the limit) if that is reserved
or in use. `release(article)` frees and returns the article's slug, or None if it has
none.

>>> slugify("Hello, World!")
>>> r = Registry(); r.assign(1, "News"), r.assign(2, "news!"), r.assign(3, "NEWS")
>>> slugify("Tom's R&D notes")
>>> slugify("one two three", 7), slugify("one two a", 6), slugify("wonderful day", 1)
>>> slugify("abcdefghij abcdefghi"), slugify("abcdefghij abcdefghij")
>>> slugify("?!")
>>> slugify("a", 0)
>>> r = Registry(["admin"]); r.assign(1, "Admin"), r.assign(1, "Other")
>>> r = Registry(); r.assign(1, "A"), r.release(1), r.release(1), r.assign(2, "A")
>>> Registry(["a", "a-3"]).assign(7, "a")
"""

import re


def slugify(title: str, limit: int = 20) -> str:
    if limit < 1:
        raise ValueError("limit must be positive")
    cleaned = title.lower().replace("'", "").replace("&", " and ")
    words = re.findall(r"[a-z0-9]+", cleaned)
    if not words:
        raise ValueError("title has no words")
    if len(words[0]) > limit:
        return words[0][:limit]
    slug = words[0]
    for word in words[1:]:
        longer = f"{slug}-{word}"
        if len(longer) > limit:
            break
        slug = longer
    return slug


class Registry:
    def __init__(self, reserved=()):
        self._taken = set(reserved)
        self._slugs: dict[int, str] = {}

    def assign(self, article: int, title: str) -> str:
        if article in self._slugs:
            return self._slugs[article]
        base = slugify(title)
        slug = base
        suffix = 2
        while slug in self._taken:
            slug = f"{base}-{suffix}"
            suffix += 1
        self._taken.add(slug)
        self._slugs[article] = slug
        return slug

    def release(self, article: int) -> str | None:
        slug = self._slugs.pop(article, None)
        self._taken.discard(slug)
        return slug
