"""Serve a change feed to syncing clients.

`Feed()` numbers changes from 1. `write(key, value)` records one and returns its number;
a None value is a deletion. Only each key's latest change is kept.

`changes(token=0, limit=2)` returns (pairs, token, more): the first `limit` kept changes
numbered above `token` as (key, value), oldest first; the token to send next; and
whether further changes remain. The next token is the last returned change's number if
more remain, otherwise the latest number issued. A limit below 1, or a token that is
negative or above the latest number, raises ValueError.

`purge(upto)` forgets kept deletions numbered up to and including `upto` and returns how
many. From then on, a non-zero token below the highest deletion ever forgotten raises
LookupError. So that no returned token has already expired, a page exceeds `limit` to
include every change below that deletion, and the next token is never below it.

>>> f = Feed(); [f.write(k, 1) for k in "abc"], f.changes(), f.changes(2)
>>> f = Feed(); f.write("a", 1); f.write("b", 2); f.write("a", 3); f.changes()
>>> f = Feed(); f.write("a", 1); f.write("a", None); f.changes(1), f.changes(2)
>>> f = Feed(); f.write("a", 0); f.write("b", None); f.purge(1), f.purge(2), f.changes()
>>> f = Feed(); f.write("a", 1); f.write("b", None); f.purge(5); f.changes(1)
>>> f = Feed(); f.write("a", None); f.write("b", 2); f.purge(9); f.changes(1, 1)
>>> f = Feed(); [f.write(k, v) for k, v in zip("abcd", [1, 2, None, 4])], [
...     f.purge(3), f.changes(0, 1)]
>>> Feed().changes(), Feed().purge(3)
>>> Feed().changes(1)
>>> Feed().changes(-1)
>>> Feed().changes(0, 0)
"""

from dataclasses import dataclass


@dataclass
class Change:
    number: int
    key: str
    value: object


class Feed:
    def __init__(self):
        self._log: list[Change] = []
        self._latest = 0
        self._horizon = 0

    def write(self, key: str, value: object) -> int:
        self._latest += 1
        self._log = [change for change in self._log if change.key != key]
        self._log.append(Change(self._latest, key, value))
        return self._latest

    def changes(self, token: int = 0, limit: int = 2) -> tuple[list, int, bool]:
        if limit < 1:
            raise ValueError("limit must be positive")
        if not 0 <= token <= self._latest:
            raise ValueError("token was never issued")
        if 0 < token < self._horizon:
            raise LookupError("token has expired")
        pending = [change for change in self._log if change.number > token]
        older = sum(change.number < self._horizon for change in pending)
        batch = pending[: max(limit, older)]
        more = len(pending) > len(batch)
        next_token = max(batch[-1].number, self._horizon) if more else self._latest
        return [(change.key, change.value) for change in batch], next_token, more

    def purge(self, upto: int) -> int:
        stale = [c for c in self._log if c.value is None and c.number <= upto]
        for change in stale:
            self._log.remove(change)
            self._horizon = max(self._horizon, change.number)
        return len(stale)
