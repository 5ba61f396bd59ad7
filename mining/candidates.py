"""The defects that could be put into a commit: a small slip in its lines, or a part left out."""

import ast
import re
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from code_review_env.authoring.generator.bugs import KINDS, Kind
from code_review_env.authoring.generator.source import Change as Splice
from code_review_env.authoring.generator.source import (
    Edit,
    Function,
    Source,
    repetitions,
    walk_code,
)
from code_review_env.mining.changes import (
    Change,
    function_at,
    functions,
    lines_of,
    source_of,
)
from code_review_env.repositories.edits import LineEdit, hunks, split_lines
from code_review_env.tasks.origins import Origin

_MOST_OMITTED_LINES = 12
# The words of a message are no behaviour that a reviewer could know.
_MESSAGE_CALL = re.compile(r"warn|log|debug|print|Error|Exception|format$", re.IGNORECASE)
# These try every other name in a name's place, and would outnumber and outcost all the rest.
_PROLIFIC = ("wrong_variable", "wrong_field")
_MOST_NAMES = 8
_repetitions = lru_cache(maxsize=64)(repetitions)


def _forgotten_argument(source: Source, node: ast.AST) -> Iterator[Edit]:
    parts = [*node.args, *node.keywords] if isinstance(node, ast.Call) else []
    for before, part in pairwise(parts):
        if isinstance(part, ast.keyword) and part.arg and source.end(before) < source.start(part):
            yield Edit(source.end(before), source.end(part), "")


# Nobody writes `return None` for a `raise`, or ends a loop in its first round, by a slip.
_SLIPS = {k: v for k, v in KINDS.items() if k not in ("swallowed_exception", "early_return")} | {
    "forgotten_argument": Kind(_forgotten_argument, "missing-step", "An argument isn't passed on.")
}
_PLAIN_TO_SEE = ("negation", "inverted_comparison", "wrong_operator", "wrong_function")
_UNSEEN = ("forgotten_argument", "aliasing", "falsy_for_none", "swapped_arguments", "missing_call")


class Candidate(NamedTuple):
    origin: Origin
    kind: str
    edits: tuple[LineEdit, ...]
    function: Function | None = None

    @property
    def lines(self) -> set[tuple[str, int]]:
        """With their neighbours, so that two candidates which share none can be combined."""
        return {(e.path, line) for e in self.edits for line in range(e.start, e.end + 1)}


def candidates(change: Change) -> list[Candidate]:
    found: dict[tuple[LineEdit, ...], Candidate] = {}
    for path in change.hunks:
        if source := source_of(change.head.text(path)):
            for candidate in (
                *_omissions(change, path, source),
                *_injections(change, path, source),
            ):
                found.setdefault(candidate.edits, candidate)
    return list(found.values())


def needs_a_wider_look(change: Change, candidate: Candidate) -> bool:
    """At another file, or at a run. Its line reads well enough by itself."""
    if candidate.kind in (*_PLAIN_TO_SEE, *_UNSEEN):
        return candidate.kind in _UNSEEN
    edit = candidate.edits[0]
    source = source_of(change.head.text(edit.path))
    assert source is not None
    packages = {part for path in change.hunks for part in path.split("/")[:-1]}
    from_its_own = {
        alias.asname or alias.name
        for node in source.tree.body
        if isinstance(node, ast.ImportFrom)
        and (node.level or (node.module or "").partition(".")[0] in packages)
        for alias in node.names
    }
    words = re.findall(r"\w+", "\n".join(source.lines[edit.start : edit.end]))
    return not from_its_own.isdisjoint(words)


def is_plausible(candidate: Candidate, sound: str, faulty: str) -> bool:
    """Nobody writes `a == a`, or a function with nothing but its docstring."""
    assert candidate.function is not None
    statements = len(candidate.function.body) - bool(ast.get_docstring(candidate.function))
    last = lines_of(candidate.function.body[-1])
    if statements == 1 and candidate.edits[0][1:] == (last.start - 1, last.stop - 1, ""):
        return False
    lines = lines_of(candidate.function)
    grown = len(split_lines(faulty)) - len(split_lines(sound))

    def count(text: str, stop: int) -> int:
        return _repetitions(textwrap.dedent("".join(split_lines(text)[lines.start - 1 : stop - 1])))

    try:
        return count(faulty, lines.stop + grown) <= count(sound, lines.stop)
    except SyntaxError:  # a string that is indented less than its function
        return True


def _omissions(change: Change, path: str, source: Source) -> Iterator[Candidate]:
    if sum(map(len, change.hunks.values())) < 2:
        return
    before = split_lines(change.before(path))
    for old, new in change.hunks[path]:
        function = function_at(source, new.start + 1 if new else new.start)
        if function is None or max(len(old), len(new)) > _MOST_OMITTED_LINES:
            continue
        whole = lines_of(function)
        if whole.start <= new.start and new.stop < whole.stop:
            edit = LineEdit(path, new.start, new.stop, "".join(before[old.start : old.stop]))
            lines = source.lines[new.start : new.stop]
            if not re.search(r"(?m)^\s*(def|class) ", edit.text) and _is_code(
                function, new, [*lines, edit.text]
            ):
                yield Candidate("omitted", "", (edit,), function)


def _is_code(function: Function, new: range, lines: list[str]) -> bool:
    """As a comment or a part of the docstring isn't."""
    in_docstring = ast.get_docstring(function) and new.stop <= lines_of(function.body[0])[-1]
    is_comment = all(line.strip()[:1] in "#" for text in lines for line in text.splitlines())
    return not is_comment and not (in_docstring and new.start >= function.body[0].lineno - 1)


def _injections(change: Change, path: str, source: Source) -> Iterator[Candidate]:
    added = {line + 1 for _, new in change.hunks[path] for line in new}
    for _, function in functions(source.tree):
        if not added.intersection(lines_of(function)):
            continue
        messages = [(source.start(n), source.end(n)) for n in _messages(function)]
        nodes = [node for node in walk_code(function) if _touches(node, added)]
        for name, kind in _SLIPS.items():
            chosen = _spread(nodes) if name in _PROLIFIC else nodes
            for found in (found for node in chosen for found in kind.find(source, node)):
                splice = (found,) if isinstance(found, Edit) else found
                in_a_message = any(a <= e.start < b for a, b in messages for e in splice)
                if in_a_message or not _is_knowable(name, splice, source):
                    continue
                if source.lines_of(splice) <= added and (
                    edits := _line_edits(path, source, splice)
                ):
                    yield Candidate("injected", name, edits, function)


def _spread(nodes: list[ast.AST]) -> list[ast.AST]:
    names = [node for node in nodes if isinstance(node, ast.Name | ast.Attribute | ast.Subscript)]
    return [*names[:: 1 + len(names) // _MOST_NAMES]]


def _touches(node: ast.AST, lines: set[int]) -> bool:
    first, last = getattr(node, "lineno", 0), getattr(node, "end_lineno", 0)
    return not lines.isdisjoint(range(first, last + 1))


def _messages(function: Function) -> Iterator[ast.expr]:
    for node in ast.walk(function):
        call = node.exc if isinstance(node, ast.Raise) else node
        if isinstance(call, ast.Call) and (
            isinstance(node, ast.Raise) or _MESSAGE_CALL.search(ast.unparse(call.func))
        ):
            yield from (*call.args, *(keyword.value for keyword in call.keywords))


def _is_knowable(kind: str, splice: Splice, source: Source) -> bool:
    """Only a hidden test knows that a limit is 64 and not 65."""
    was = source.text[splice[0].start : splice[0].end]
    return kind != "wrong_constant" or was in ("0", "1", "True", "False")


def _deletion(path: str, lines: list[str], start: int, end: int) -> LineEdit:
    """With no doubled gap left behind to mark the place."""
    is_doubled = not (lines[start - 1].strip() or lines[end].strip())
    return LineEdit(path, start - is_doubled, end, "")


def _line_edits(path: str, source: Source, splice: Splice) -> tuple[LineEdit, ...]:
    start = source.text.rfind("\n", 0, min(edit.start for edit in splice)) + 1
    end = source.text.find("\n", max(max(e.start, e.end - 1) for e in splice)) + 1
    spliced = source.spliced(splice)
    before = split_lines(source.text[start:end])
    after = split_lines(spliced[start : end + len(spliced) - len(source.text)])
    offset = source.text.count("\n", 0, start)
    if not after:
        return (_deletion(path, source.lines, offset, offset + len(before)),)
    return tuple(
        LineEdit(path, offset + old.start, offset + old.stop, "".join(after[new.start : new.stop]))
        for old, new in hunks(before, after)
    )
