"""Control who opens a shared document link.

`Link(expires=None, max_viewers=None, domain=None)` has three optional restrictions;
None turns one off. Addresses are trimmed and lowercased, and the domain is compared
ignoring case.

`visit(email, now)` returns the first that applies: "expired" at or after `expires`;
"blocked" for a blocked address; "domain" unless the address ends with "@" and exactly
the domain; "full" for a new viewer when there are already `max_viewers` distinct ones.
Otherwise it counts a view and returns "ok".

`block(email)` blocks an address for good, forgets its views, which frees its place,
and returns how many views it had (0 if none).

`top_viewers(count=2)` lists at most `count` `(address, views)` pairs, most views
first, ties by address.

>>> k = Link(); k.visit("a@x.test", 1), k.visit(" A@x.test", 2), k.top_viewers()
>>> k = Link(max_viewers=1); [k.visit(e, 1) for e in ("a@x", "b@x", "a@x")]
>>> k = Link(10); k.visit("a@x", 9), k.visit("a@x", 10)
>>> k = Link(domain="X.test"); [
...     k.visit(e, 1) for e in ("a@x.test", "a@box.test", "x.test")]
>>> k = Link(None, 1); k.visit("a@x", 1); [
...     k.block("A@x"), k.visit("a@x", 2), k.visit("b@x", 2)]
>>> Link(0).visit("a@x", 0), Link(None, 0).visit("a@x", 0)
>>> k = Link(); [k.visit(e, 1) for e in ("c@x", "b@x", "z@x", "z@x")]; k.top_viewers()
>>> k = Link(5, 1, "y"); k.block("a@x"), k.visit("a@x", 1), k.visit("a@x", 5)
>>> k = Link(); k.visit("a@x", 1); k.visit("b@x", 1); k.top_viewers(1)
>>> Link().top_viewers()
"""

from collections import Counter
from dataclasses import dataclass, field


def _canonical(email: str) -> str:
    return email.strip().lower()


@dataclass
class Link:
    expires: int | None = None
    max_viewers: int | None = None
    domain: str | None = None
    _views: Counter = field(default_factory=Counter)
    _blocked: set[str] = field(default_factory=set)

    def visit(self, email: str, now: int) -> str:
        address = _canonical(email)
        if self.expires is not None and now >= self.expires:
            return "expired"
        if address in self._blocked:
            return "blocked"
        if self.domain is not None and not address.endswith("@" + self.domain.lower()):
            return "domain"
        full = self.max_viewers is not None and len(self._views) >= self.max_viewers
        if full and address not in self._views:
            return "full"
        self._views[address] += 1
        return "ok"

    def block(self, email: str) -> int:
        address = _canonical(email)
        self._blocked.add(address)
        return self._views.pop(address, 0)

    def top_viewers(self, count: int = 2) -> list[tuple[str, int]]:
        ranked = sorted(self._views.items(), key=lambda row: (-row[1], row[0]))
        return ranked[:count]
