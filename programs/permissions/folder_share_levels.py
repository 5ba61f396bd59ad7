"""Share folders in a drive. Levels are 0 (none), 1 (view), 2 (edit) and 3 (manage).

Paths are names joined by slashes, like "work/plans". `Drive(owner)` has no shares; the
owner has level 3 everywhere. `level(user, path)` is anyone else's highest share on the
path or its ancestors, 0 if none. Shares above a sealed folder don't reach it or
anything inside it; shares on the sealed folder itself do.

`share(actor, user, path, level)` sets the user's share on exactly that path, replacing
any earlier one. Checked in order: a level outside 0 to 3 raises ValueError; an actor
below edit there raises PermissionError; so does an actor below manage who sets a level
other than view, or who replaces an existing share (even one of level 0).

`seal(actor, path)` seals a folder. It needs manage there, or raises PermissionError.

>>> d = Drive("o"); d.share("o", "a", "w", 2); d.level("a", "w/x"), d.level("a", "wx")
>>> d = Drive("o"); d.share("o", "a", "w", 2); d.share("a", "b", "w/x", 1); [
...     d.level("b", "w/x"), d.level("b", "w"), d.level("o", "z")]
>>> d = Drive("o"); d.share("o", "a", "w", 3); d.seal("a", "w/x"); d.level("a", "w/x/y")
>>> d = Drive("o"); d.seal("o", "w"); d.share("o", "a", "w", 1); d.level("a", "w/x")
>>> d = Drive("o"); d.share("o", "a", "w", 3); d.share("o", "a", "w/x", 1); d.level(
...     "a", "w/x")
>>> d = Drive("o"); d.share("o", "a", "w", 2); d.share("o", "a", "w", 0); d.level(
...     "a", "w")
>>> Drive("o").share("o", "a", "w", 4)
>>> Drive("o").share("o", "a", "w", -1)
>>> d = Drive("o"); d.share("o", "a", "w", 1); d.share("a", "b", "w", 1)
>>> d = Drive("o"); d.share("o", "a", "w", 2); d.share("a", "b", "w", 2)
>>> d = Drive("o"); d.share("o", "a", "w", 2); d.share("a", "a", "w", 1)
>>> d = Drive("o"); d.share("o", "a", "w", 2); d.seal("a", "w")
"""

NONE, VIEW, EDIT, MANAGE = 0, 1, 2, 3


class Drive:
    def __init__(self, owner: str):
        self._owner = owner
        self._shares: dict[tuple[str, str], int] = {}
        self._sealed: set[str] = set()

    def level(self, user: str, path: str) -> int:
        if user == self._owner:
            return MANAGE
        best = NONE
        while path:
            best = max(best, self._shares.get((user, path), NONE))
            if path in self._sealed:
                break
            path = path.rpartition("/")[0]
        return best

    def share(self, actor: str, user: str, path: str, level: int) -> None:
        if not NONE <= level <= MANAGE:
            raise ValueError("unknown level")
        if (own := self.level(actor, path)) < EDIT:
            raise PermissionError("cannot share")
        if own < MANAGE and (level != VIEW or (user, path) in self._shares):
            raise PermissionError("editors may only add viewers")
        self._shares[user, path] = level

    def seal(self, actor: str, path: str) -> None:
        if self.level(actor, path) < MANAGE:
            raise PermissionError("cannot seal")
        self._sealed.add(path)
