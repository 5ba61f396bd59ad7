"""Undo edits to a text field, grouping quick ones.

`History(text, depth=3)` holds the current `text`. `edit(text, now)` replaces it, clears
the redo steps and returns the number of undo steps held. An edit at most 2 seconds
after the previous one joins that one's step, unless an undo has succeeded in between.
Only the latest `depth` steps are kept. Setting the same text changes nothing, timing
included, and returns the number of steps too. A depth below 1 raises ValueError.

`undo(steps=1)` goes back that many steps, or as far as it can, and returns the text.
With `steps` below 1 it raises ValueError; otherwise, with nothing to undo, IndexError.
`redo()` reapplies the last undone step, if any, and returns the text.

>>> h = History(""); h.edit("a", 0), h.edit("ab", 9), h.undo(), h.redo()
>>> h = History("x"); h.edit("a", 0), h.edit("b", 2), h.edit("c", 4), h.undo()
>>> h = History(""); [h.edit(c, n * 3) for n, c in enumerate("abcd")], h.undo(9)
>>> h = History(""); h.edit("a", 0); h.undo(); h.edit("b", 1), h.redo(), h.undo()
>>> h = History(""); h.edit("a", 0), h.edit("a", 2), h.edit("b", 3)
>>> h = History(""); h.edit("a", 0); h.edit("b", 5); h.undo(2), h.redo(), h.redo()
>>> h = History("", 1); h.edit("a", 0); h.undo(); h.edit("", 5), h.redo(), h.undo()
>>> History("a").undo()
>>> History("a").undo(0)
>>> History("a", 0).redo()
"""

MERGE_SECONDS = 2


class History:
    def __init__(self, text: str, depth: int = 3):
        if depth < 1:
            raise ValueError("depth must be positive")
        self.text = text
        self._depth = depth
        self._past: list[str] = []
        self._future: list[str] = []
        self._last_edit: int | None = None

    def edit(self, text: str, now: int) -> int:
        if text == self.text:
            return len(self._past)
        if self._last_edit is None or now - self._last_edit > MERGE_SECONDS:
            self._past.append(self.text)
            self._past = self._past[-self._depth :]
        self.text = text
        self._last_edit = now
        self._future.clear()
        return len(self._past)

    def undo(self, steps: int = 1) -> str:
        if steps < 1:
            raise ValueError("steps must be positive")
        if not self._past:
            raise IndexError("nothing to undo")
        for _ in range(min(steps, len(self._past))):
            self._future.append(self.text)
            self.text = self._past.pop()
        self._last_edit = None
        return self.text

    def redo(self) -> str:
        if self._future:
            self._past.append(self.text)
            self.text = self._future.pop()
        return self.text
