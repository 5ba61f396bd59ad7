"""Tells the part of a fix that mends one bug from the rest, since many a fix does several things.

A test seldom needs all of its own fix. So edits that belong together stay together.
"""

import ast
from collections.abc import Callable, Sequence

from code_review_env.mining.changes import Change, function_at, lines_of, logic_of, source_of
from code_review_env.mining.fairness import names_in
from code_review_env.repositories.edits import LineEdit, edited, split_lines
from code_review_env.repositories.snapshots import Tree


def trimmed(
    edits: Sequence[LineEdit],
    culprit: Change,
    tree: Tree,
    are_enough: Callable[[list[LineEdit]], bool],
) -> list[LineEdit]:
    """Without those that only annotate, or mend older code, unless the test needs them.

    `edits` apply to `tree`, the culprit's. `are_enough` says whether some make the test pass.
    """
    spots, kept = [_Spot(edit, tree) for edit in edits], list(edits)
    annotations = [spot for spot in spots if spot.only_annotates()]
    groups = _groups([spot for spot in spots if spot not in annotations])
    older = (group for group in groups if not any(spot.was_changed_by(culprit) for spot in group))
    for group in filter(None, (annotations, *older)):
        others = [edit for edit in kept if all(edit != spot.edit for spot in group)]
        if others and are_enough(others):
            kept = others
    return kept


class _Spot:
    """An edit, with the function that it is in, or else just its own lines."""

    def __init__(self, edit: LineEdit, tree: Tree) -> None:
        self.edit, self._tree = edit, tree
        lines = split_lines(text := tree.text(edit.path))
        own = range(edit.start + (edit.end > edit.start), edit.end + 1)
        self._function = function_at(source_of(text), *own)
        if self._function and edit.end == edit.start and self._is_after(self._function):
            self._function = None
        self._lines = lines_of(self._function) if self._function else own
        old = names_in("".join(lines[edit.start : edit.end]))
        self._changed = old ^ names_in(edit.text)
        self._uses = names_in("".join(lines[self._lines.start - 1 : self._lines.stop - 1]))
        self._uses |= names_in(edit.text)
        self._defines = {self._function.name} if self._function else old | self._changed

    def _is_after(self, function: ast.stmt) -> bool:
        first = next((line for line in split_lines(self.edit.text) if line.strip()), "")
        return len(first) - len(first.lstrip()) <= function.col_offset

    def leans_on(self, other: "_Spot") -> bool:
        return (
            (self.edit.path, self._lines) == (other.edit.path, other._lines)
            or not self._changed.isdisjoint(other._changed)
            or not self._uses.isdisjoint(other._defines)
        )

    def was_changed_by(self, change: Change) -> bool:
        spans = (hunk.new for hunk in change.hunks.get(self.edit.path, ()))
        # Of lines that it only took out, the one above counts.
        return any(n in self._lines for s in spans for n in range(s.start + bool(s), s.stop + 1))

    def only_annotates(self) -> bool:
        if not self._function or self.edit.end >= self._function.body[0].lineno:
            return False
        source = source_of(edited(self._tree, [self.edit])[self.edit.path])
        after = function_at(source, self._lines.start)
        return after is not None and _logic(after) == _logic(self._function)


def _logic(function: ast.AST) -> list[str]:
    statements = (node for node in ast.walk(function) if isinstance(node, ast.stmt))
    return [logic for node in statements if (logic := logic_of(node))]


def _groups(spots: Sequence[_Spot]) -> list[list[_Spot]]:
    groups: list[list[_Spot]] = []
    for spot in spots:
        tied = [g for g in groups if any(spot.leans_on(s) or s.leans_on(spot) for s in g)]
        groups = [g for g in groups if g not in tied] + [[*(s for g in tied for s in g), spot]]
    return groups
