"""Invalidate cached pages by tag.

`PageIndex().store(path, tags)` records a page, replacing its earlier tags, and
returns its tags lowercased, without duplicates and sorted. It raises ValueError,
changing nothing, if the path does not start with "/", if there are no tags, or if
more than 4 distinct tags remain after lowercasing.

`purge(pattern, keep=())` removes every page with a matching tag, except those whose
path is in `keep`, and returns the removed paths, sorted. Matching ignores case. A
pattern ending in "*" matches tags that start with the rest of it; any other must
equal the tag. A bare "*" raises ValueError. `counts()` maps each tag in use to its
number of pages.

>>> PageIndex().store("/a", ["News", "home", "news"])
>>> p = PageIndex(); p.store("/a", ["x", "y"]); p.purge("X"), p.counts()
>>> p = PageIndex(); p.store("/a", ["x", "y"]); p.store("/b", ["x"]); p.counts()
>>> p = PageIndex(); p.store("/b", ["u1"]); p.store("/a", ["u2"]); p.purge("u*")
>>> p = PageIndex(); p.store("/b", ["u1"]); p.purge("u"), p.purge("ux*"), p.counts()
>>> p = PageIndex(); p.store("/a", ["x"]); p.store("/b", ["x"]); p.purge("x", ["/a"])
>>> p = PageIndex(); p.store("/a", ["x"]); p.store("/a", ["y"]).clear(); p.counts()
>>> PageIndex().store("/", ["a", "b", "c", "d", "D"])
>>> PageIndex().store("/", ["a", "b", "c", "d", "e"])
>>> PageIndex().store("a", ["x"])
>>> PageIndex().store("/a", [])
>>> PageIndex().purge("*")
"""

from collections import Counter

MAX_TAGS = 4


def _matches(pattern: str, tag: str) -> bool:
    if pattern.endswith("*"):
        return tag.startswith(pattern[:-1])
    return tag == pattern


class PageIndex:
    def __init__(self):
        self._pages: dict[str, list[str]] = {}

    def store(self, path: str, tags: list[str]) -> list[str]:
        if not path.startswith("/"):
            raise ValueError("path must be absolute")
        if not tags:
            raise ValueError("a page needs a tag")
        if len({tag.lower() for tag in tags}) > MAX_TAGS:
            raise ValueError("too many tags")
        cleaned = sorted({tag.lower() for tag in tags})
        self._pages[path] = cleaned
        return list(cleaned)

    def purge(self, pattern: str, keep=()) -> list[str]:
        if pattern == "*":
            raise ValueError("refusing to purge everything")
        pattern = pattern.lower()
        removed = []
        for path, tags in sorted(self._pages.items()):
            if path in keep:
                continue
            if any(_matches(pattern, tag) for tag in tags):
                del self._pages[path]
                removed.append(path)
        return removed

    def counts(self) -> dict[str, int]:
        return dict(Counter(tag for tags in self._pages.values() for tag in tags))
