"""Split one visitor's page views into visits.

A view is `(minute, page, campaign)`, the campaign possibly None. `visits(views,
idle=30)` reads them by minute, ties in the order given, leaving the list unchanged. A
view starts a new visit if it comes more than `idle` minutes after the previous view, at
least 120 minutes after the visit's start, or with a campaign other than None and the
visit's own. Each visit is `(start, duration, pages, campaign)`, with its first view's
campaign and the minutes from first to last view. A page repeated back to back is listed
once. An `idle` below 1 raises ValueError.

`bounce_rate(found)` is the percentage of such visits, rounded down, that list one page
and lasted under 2 minutes, or None without visits.

>>> visits([(0, "/", None), (5, "/buy", None), (50, "/", None)])
>>> visits([(0, "/", "ad"), (1, "/a", None), (2, "/b", "ad"), (3, "/", "mail")])
>>> bounce_rate([(0, 1, ["/"], None), (9, 2, ["/"], None), (20, 0, ["/", "/a"], None)])
>>> visits([(10, "/", None), (40, "/", None), (71, "/a", None)])
>>> visits([(5, "/", None), (124, "/a", None), (125, "/b", None)], 200)
>>> v = [(4, "/b", None), (4, "/a", None), (3, "/a", None)]; visits(v, 1), v[0]
>>> visits([(0, "/", None), (1, "/", "ad")])
>>> visits([]), bounce_rate([])
>>> bounce_rate(visits([(0, "/", None)]))
>>> visits([], 0)
"""

from dataclasses import dataclass

MAX_MINUTES = 120


@dataclass
class Visit:
    start: int
    end: int
    pages: list[str]
    campaign: str | None

    def accepts(self, minute: int, campaign: str | None, idle: int) -> bool:
        if minute - self.end > idle:
            return False
        if minute - self.start >= MAX_MINUTES:
            return False
        if campaign is None:
            return True
        return campaign == self.campaign


def visits(views: list[tuple], idle: int = 30) -> list[tuple]:
    if idle < 1:
        raise ValueError("idle must be positive")
    found: list[Visit] = []
    for minute, page, campaign in sorted(views, key=lambda view: view[0]):
        if not found or not found[-1].accepts(minute, campaign, idle):
            found.append(Visit(minute, minute, [page], campaign))
            continue
        current = found[-1]
        current.end = minute
        if page != current.pages[-1]:
            current.pages.append(page)
    return [(v.start, v.end - v.start, v.pages, v.campaign) for v in found]


def bounce_rate(found: list[tuple]) -> int | None:
    if not found:
        return None
    bounces = sum(len(pages) == 1 and length < 2 for _, length, pages, _ in found)
    return bounces * 100 // len(found)
