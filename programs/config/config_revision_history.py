"""Keep recent revisions of a flat configuration.

`History(initial, keep=3)` stores a copy of `initial` as revision 1 and retains the
latest `keep` revisions; `keep` below 1 raises ValueError. `get(revision=None)` returns
a copy of that revision, by default the latest, and raises LookupError if it isn't
retained.

`update(changes, expected=None)` applies the changes to the latest revision, a None
value removing its key if present, and returns the latest revision number afterwards. If
`expected` is given and isn't the latest number, it raises RuntimeError.
`rollback(revision)` stores a retained revision's content as a new revision and returns
likewise. Revision numbers rise by one, and neither method makes a revision when the
content would stay the same.

>>> h = History({"a": 1}); h.update({"b": 2}), h.get(), h.get(1)
>>> h = History({"a": 1}); h.update({"a": 2}), h.rollback(1), h.get()
>>> h = History({"a": 1, "b": 2}); h.update({"a": None, "b": 0, "c": None}, 1), h.get()
>>> h = History({"a": 1}); h.update({"a": 1}), h.rollback(1)
>>> h = History({}); [h.update({"n": n}) for n in (5, 6, 7)], h.get(2)
>>> h = History({}); [h.update({"n": n}) for n in (5, 6, 7)]; h.get(1)
>>> h = History({}, 1); h.update({"n": 1}); h.rollback(1)
>>> start = {"a": 1}; h = History(start); start.clear(); h.get().clear(); h.get()
>>> History({}).update({"a": 1}, 0)
>>> History({}).get(0)
>>> History({}, 0)
"""


class History:
    def __init__(self, initial, keep=3):
        if keep < 1:
            raise ValueError("keep must be positive")
        self._keep = keep
        self._latest = 1
        self._revisions = {1: dict(initial)}

    def get(self, revision=None):
        if revision is None:
            revision = self._latest
        if revision not in self._revisions:
            raise LookupError(f"revision {revision} is not retained")
        return dict(self._revisions[revision])

    def _commit(self, content):
        if content == self._revisions[self._latest]:
            return self._latest
        self._latest += 1
        self._revisions[self._latest] = content
        self._revisions.pop(self._latest - self._keep, None)
        return self._latest

    def update(self, changes, expected=None):
        if expected is not None and expected != self._latest:
            raise RuntimeError("the configuration has changed")
        content = self.get()
        for key, value in changes.items():
            if value is None:
                content.pop(key, None)
            else:
                content[key] = value
        return self._commit(content)

    def rollback(self, revision):
        return self._commit(self.get(revision))
