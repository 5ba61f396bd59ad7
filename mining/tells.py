"""Whether a planted defect could be told from the diff's look, with no thought for what it does."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from code_review_env.mining.candidates import Candidate, is_plausible
from code_review_env.mining.changes import Change, lines_of, logic_of, source_of
from code_review_env.mining.fairness import names_in
from code_review_env.mining.porting import essence
from code_review_env.repositories.diffs import parse_diff
from code_review_env.repositories.edits import LineEdit, edited, split_lines, tree_diff
from code_review_env.repositories.linting import new_remarks, oddities

_TOKEN = re.compile(r"\w+|[<>=!]=|//|\*\*|\S")
_NEIGHBOURS = 2  # tokens, on one side
_TELLING_CHARS = 8


class Tells:
    def __init__(self, change: Change) -> None:
        self._change = change

    def give_away(self, candidate: Candidate) -> bool:
        ((path, faulty),) = edited(self._change.head, candidate.edits).items()
        sound = self._change.head.text(path)
        if candidate.origin == "injected" and not self._is_in_new_logic(candidate):
            return True
        return (
            any(self._is_shown_right(candidate, edit) for edit in candidate.edits)
            or not is_plausible(candidate, sound, faulty)
            or any(_strands_a_comment(sound, edit) for edit in candidate.edits)
            or _strands_a_helper(sound, faulty)
            or len(oddities(faulty)) > len(oddities(sound))
            or bool(new_remarks(sound, faulty))
        )

    def _is_in_new_logic(self, candidate: Candidate) -> bool:
        """And not in a statement that the commit only moved, indented or reformatted."""
        assert candidate.function is not None
        statements = [n for n in ast.walk(candidate.function) if isinstance(n, ast.stmt)]
        for edit in (edit for edit in candidate.edits if edit.end > edit.start):
            row = next((n for n in range(edit.start, edit.end) if self._line(edit, n)), edit.start)
            around = (node for node in statements if row + 1 in lines_of(node))
            innermost = min(around, key=lambda node: len(lines_of(node)), default=None)
            if not (innermost and logic_of(innermost) in self._change.statements[1]):
                return False
        return True

    def _is_shown_right(self, candidate: Candidate, edit: LineEdit) -> bool:
        """By a line that the diff takes out, or by a copy of the mended line elsewhere in it."""
        sound = [line for n in range(edit.start, edit.end) if (line := self._line(edit, n))]
        lost = {*map(essence, sound)} - {*map(essence, split_lines(edit.text))}
        for path, number, mark, text in self._diff:
            is_itself = path == edit.path and mark == "+" and edit.start < number <= edit.end
            # That a change was made in one place and not in the next is what an omission is.
            is_repeated = candidate.origin == "injected" and len(essence(text)) >= _TELLING_CHARS
            is_a_copy = is_repeated or not self._change.layout.is_source(path)
            if essence(text) in lost and is_a_copy and not is_itself:
                return True
        windows = _windows("".join(sound), edit.text) if candidate.origin == "injected" else ()
        return any(window in self._removed for window in windows)

    def _line(self, edit: LineEdit, row: int) -> str:
        source = source_of(self._change.head.text(edit.path))
        return f"{source.lines[row]}\n" if source and essence(source.lines[row]) else ""

    @cached_property
    def _diff(self) -> list[tuple[str, int, str, str]]:
        files = parse_diff(tree_diff(self._change.base, self._change.head))
        return [(f.path, x.new, x.mark, x.text) for f in files for x in f.lines if x.mark != " "]

    @cached_property
    def _removed(self) -> str:
        is_source = self._change.layout.is_source
        lines = (text for path, _, mark, text in self._diff if mark == "-" and is_source(path))
        return _spaced([token for line in lines for token in _tokens(line)])


def _tokens(text: str) -> list[str]:
    lines = (_TOKEN.findall(line.replace("'", '"')) for line in text.splitlines())
    return [token for tokens in lines for token in ("<line>", *tokens, "</line>")]


def _spaced(tokens: list[str]) -> str:
    return f" {' '.join(tokens)} "


def _windows(sound: str, faulty: str) -> Iterator[str]:
    """The tokens that the defect changes, with those before them, and with those after."""
    right, wrong = _tokens(sound), _tokens(faulty)
    shorter = min(len(right), len(wrong))
    start = next((n for n in range(shorter) if right[n] != wrong[n]), shorter)
    same = next((n for n in range(shorter - start) if right[~n] != wrong[~n]), shorter - start)
    if (stop := len(right) - same) > start:
        yield _spaced(right[max(0, start - _NEIGHBOURS) : stop])
        yield _spaced(right[start : stop + _NEIGHBOURS])
    elif right:
        yield _spaced(right[max(0, start - _NEIGHBOURS) : stop + _NEIGHBOURS])


def _strands_a_comment(sound: str, edit: LineEdit) -> bool:
    above = split_lines(sound)[max(0, edit.start - 1)]
    return not edit.text.strip() and above.lstrip().startswith("#")


def _strands_a_helper(sound: str, faulty: str) -> bool:
    """A private function, constant or field that is then only defined."""

    def count(name: str, text: str) -> int:
        return len(re.findall(rf"\b{name}\b", text))

    lost = names_in("".join({*split_lines(sound)} - {*split_lines(faulty)}))
    private = (name for name in lost if re.match("_[^_]", name) or name.isupper())
    return any(count(name, faulty) == 1 < count(name, sound) for name in private)
