"""Applies a fix to older code, which may have moved or been laid out differently since."""

import ast
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from code_review_env.mining.changes import Change, import_of, imported_as, source_of, statements_in
from code_review_env.repositories.edits import Hunk, LineEdit, edited, split_lines
from code_review_env.repositories.linting import new_remarks
from code_review_env.repositories.snapshots import Tree

_CONTEXT = 4  # lines on each side
_SAME_OWNER = 3  # what lying in the same function counts for, in lines of context
_TELLING_CHARS = 30  # code this long is known again with no context
_LAYOUT = re.compile(r"""(^|\s)#[^"']*$|^\s*#.*|\bu(?=["'])|[\s,\\]""")
_HEADING = re.compile(r"\s*(?:async def|def|class) (\w+)")


@lru_cache(maxsize=1 << 16)
def essence(line: str) -> str:
    """Without its comment, and all that a formatter may change."""
    return _LAYOUT.sub("", line).replace("'", '"')


class Text:
    """A file's lines of code. An index counts only those, and a row counts all lines from 0."""

    def __init__(self, text: str) -> None:
        self.lines = split_lines(text)
        code = [(row, key) for row, line in enumerate(self.lines) if (key := essence(line))]
        self.rows, self.keys = [row for row, _ in code], [key for _, key in code]

    def index_at(self, row: int) -> int:
        return bisect_left(self.rows, row)

    def row_of(self, index: int) -> int:
        """Also of the places before the first and after the last."""
        return -1 if index < 0 else self.rows[index] if index < len(self.rows) else len(self.lines)

    def indent(self, index: int) -> int:
        return _indent(self.lines[self.rows[index]]) if 0 <= index < len(self.rows) else 0

    def around(self, at: "Footing") -> str:
        first, last = self.row_of(at.start - _CONTEXT), self.row_of(at.stop + _CONTEXT)
        return "".join(self.lines[max(0, first) : last])

    def owner(self, index: int) -> str:
        """The name of the last function or class to begin above it."""
        above = (_HEADING.match(self.lines[self.rows[n]]) for n in range(index - 1, -1, -1))
        return next((heading[1] for heading in above if heading), "")


class Footing(NamedTuple):
    """Where a piece fits in a text: from one index up to another."""

    start: int
    stop: int
    above: int  # lines of context that match
    below: int


class Piece:
    """One hunk of a fix."""

    def __init__(self, path: str, before: Text, hunk: Hunk, new: Sequence[str]) -> None:
        self.path, self.new, self._before, self._hunk = path, new, before, hunk
        self._start, self._stop = before.index_at(hunk.old.start), before.index_at(hunk.old.stop)
        self.old = before.keys[self._start : self._stop]
        self._owner = before.owner(self._start)

    @property
    def around(self) -> list[str]:
        """The code that it replaces, or if there is none, the line on either side."""
        return self.old or self._before.keys[max(0, self._start - 1) : self._start + 1]

    def footing(self, text: Text) -> Footing | None:
        """The one best place, if there is one."""
        scored = []
        for start, stop in self._spans(text.keys):
            above = _alike(self._before.keys, self._start - 1, text.keys, start - 1, -1)
            below = _alike(self._before.keys, self._stop, text.keys, stop, 1)
            score = above + below + _SAME_OWNER * (text.owner(start) == self._owner)
            scored.append((score, Footing(start, stop, above, below)))
        scored.sort(reverse=True)
        if not scored or any(one[0] == other[0] for one, other in pairwise(scored[:2])):
            return None
        is_telling = len(scored) == 1 and len("".join(self.old)) >= _TELLING_CHARS
        return scored[0][1] if is_telling or scored[0][0] >= _SAME_OWNER + (not self.old) else None

    def edit(self, path: str, text: Text, at: Footing) -> LineEdit:
        before, old = self._before, self._hunk.old
        # With the blank lines and comments that the hunk has on either side of its code.
        top, bottom = text.row_of(at.start - 1) + 1, text.row_of(at.stop)
        if self.old:
            start = max(top, text.row_of(at.start) - (before.row_of(self._start) - old.start))
            end = min(bottom, text.row_of(at.stop - 1) + old.stop - before.row_of(self._stop - 1))
        elif at.above:
            start = end = min(bottom, top + old.start - before.row_of(self._start - 1) - 1)
        else:
            start = end = max(top, bottom - (before.row_of(self._start) - old.stop))
        neighbour = -1 if at.above and not self.old else 0
        shift = text.indent(at.start + neighbour) - before.indent(self._start + neighbour)
        return LineEdit(path, start, end, "".join(_shifted(line, shift) for line in self.new))

    def _spans(self, keys: Sequence[str]) -> Iterator[tuple[int, int]]:
        if not self.old:
            above = self._before.keys[self._start - 1] if self._start else None
            below = "".join(self._before.keys[self._start : self._start + 1])
            gaps = {n + 1 for n, key in enumerate(keys) if key == above}
            yield from ((n, n) for n in gaps.union(n for n, key in enumerate(keys) if key == below))
            return
        wanted = "".join(self.old)  # however it is broken into lines
        for start in (n for n, key in enumerate(keys) if wanted.startswith(key)):
            stop, taken = start, 0
            while stop < len(keys) and taken < len(wanted) and wanted.startswith(keys[stop], taken):
                stop, taken = stop + 1, taken + len(keys[stop])
            if taken == len(wanted):
                yield start, stop


class Port(NamedTuple):
    edits: tuple[LineEdit, ...] = ()
    is_whole: bool = False


class Mend:
    """What a change does to code. Its comments, docstrings and layout are left behind."""

    def __init__(self, change: Change) -> None:
        self._after = change.head
        found = [pair for path in change.hunks for pair in _pieces(change, path)]
        # Imports are added as the code needs them, unless they are all that there is.
        self.pieces = [p for p, is_import in found if not is_import] or [p for p, _ in found]
        self.size = sum(max(len(p.old), sum(map(bool, map(essence, p.new)))) for p in self.pieces)

    def onto(
        self,
        tree: Tree,
        paths: Mapping[str, str] | None = None,
        only: Collection[LineEdit] | None = None,
    ) -> Port:
        """As much as fits, or `only` those edits of it, with the imports that they need.

        `paths` has the tree's name for each file, where that differs.
        """
        edits: list[LineEdit] = []
        fitting = 0
        for own in dict.fromkeys(piece.path for piece in self.pieces):
            if (path := (paths or {}).get(own, own)) not in tree:
                continue
            text = Text(tree.text(path))
            found = [
                p.edit(path, text, at)
                for p in self.pieces
                if p.path == own and (at := p.footing(text))
            ]
            found = [edit for edit in found if only is None or edit in only]
            if found and not overlap(found) and (whole := self._with_imports(tree, own, found)):
                edits += whole
                fitting += len(found)
        return Port(tuple(sorted(edits)), fitting == len(self.pieces) > 0)

    def _with_imports(self, tree: Tree, own: str, edits: list[LineEdit]) -> list[LineEdit]:
        """Empty if the result isn't Python, or needs a name that came later."""
        path = edits[0].path
        was, text = tree.text(path), edited(tree, edits)[path]
        if not (source_of(text) and (source := source_of(was))):
            return []
        lacking = {remark.name for remark in new_remarks(was, text) if remark.code == "F821"}
        imports = dict(_imports(self._after.text(own))) if lacking else {}
        if not lacking <= imports.keys():
            return []
        opening = list(takewhile(_is_opening, source.tree.body))
        row = opening[-1].end_lineno or 0 if opening else 0
        lines = "".join(f"{imports[name]}\n" for name in sorted(lacking))
        whole = [*edits, LineEdit(path, row, row, lines)] if lines else edits
        return [] if overlap(whole) else whole


def overlap(edits: Iterable[LineEdit]) -> bool:
    """Two that start on one row count, since their order would be anyone's guess."""
    pairs = pairwise(sorted(edits))
    return any(a.path == b.path and (a.end > b.start or a.start == b.start) for a, b in pairs)


def _pieces(change: Change, path: str) -> Iterator[tuple[Piece, bool]]:
    """Each with whether it holds only imports."""
    before, after = Text(change.before(path)), Text(change.head.text(path))
    sides = [(text, *_rows_aside("".join(text.lines))) for text in (before, after)]
    for hunk in change.hunks[path]:
        code, is_import = [], True
        for (text, docstrings, imports), rows in zip(sides, hunk):
            kept = [row for row in rows if row not in docstrings and essence(text.lines[row])]
            depth = [_indent(text.lines[row]) for row in kept[:1]]
            code.append((depth, "".join(essence(text.lines[row]) for row in kept)))
            is_import &= imports.issuperset(kept)
        if code[0] != code[1]:
            yield Piece(path, before, hunk, after.lines[hunk.new.start : hunk.new.stop]), is_import


@lru_cache(maxsize=32)
def _rows_aside(text: str) -> tuple[set[int], set[int]]:
    """Those of its docstrings, and those of the module's imports."""
    docstrings, imports = set[int](), set[int]()
    for node in filter(_is_opening, statements_in(source_of(text))):
        rows = range(node.lineno - 1, node.end_lineno or 0)
        if isinstance(node, ast.Expr):
            docstrings.update(rows)
        elif not node.col_offset:
            imports.update(rows)
    return docstrings, imports


def _is_opening(node: ast.stmt) -> bool:
    is_prose = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_prose or isinstance(node, ast.Import | ast.ImportFrom)


def _imports(text: str) -> Iterator[tuple[str, str]]:
    """Each name that the module imports, with a statement for it alone."""
    for node in source.tree.body if (source := source_of(text)) else ():
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield imported_as(alias), import_of(node, [alias])


def _alike(one: Sequence[str], at: int, other: Sequence[str], other_at: int, step: int) -> int:
    """How many lines match, going from those places in one direction."""
    for count in range(_CONTEXT):
        here, there = at + count * step, other_at + count * step
        if not (0 <= here < len(one) and 0 <= there < len(other) and one[here] == other[there]):
            return count
    return _CONTEXT


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _shifted(line: str, shift: int) -> str:
    if not line.strip():
        return line
    return " " * shift + line if shift >= 0 else line[min(-shift, _indent(line)) :]
