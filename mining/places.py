"""Where a defect lies in head, and which changed lines call for a mend that lies outside them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from code_review_env.mining.candidates import Candidate
from code_review_env.mining.changes import function_at, lines_of, source_of
from code_review_env.mining.fairness import names_in
from code_review_env.repositories.edits import LineEdit, split_lines
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.snapshots import Tree
from code_review_env.tasks.origins import REAL
from code_review_env.tasks.pull_requests import Defect, Place

_MOST_CALLING_LINES = 10

Line = tuple[str, int]


def placed(
    candidate: Candidate,
    all_edits: Sequence[LineEdit],
    head: Tree,
    mended: Tree,
    changed: Mapping[str, Sequence[int]],
) -> Defect | None:
    """Without a witness as yet. None if nothing in the diff leads to it."""
    # Where a fix puts a new helper or import is not where the bug is.
    edits = [e for e in candidate.edits if not _is_between_functions(e, mended)] or candidate.edits
    own = [(e.path, n) for e in edits for n in _in_head(e, all_edits, head)]
    own = [line for line in own if _function(head, line)] or own
    is_source = Layout(head).is_source
    in_diff = [(path, n) for path, numbers in changed.items() if is_source(path) for n in numbers]
    origin, calling = candidate.origin, []
    if set(own).isdisjoint(in_diff):
        origin = "omitted" if origin == "injected" else origin
        if not (calling := _calling_for(candidate, own, in_diff, head, mended)):
            return None
    main, *more = _places(head, own)
    return Defect(
        **vars(main),
        origin=origin,
        kind=candidate.kind,
        also=(*more, *_places(head, calling)),
        edits=candidate.edits,
        witness="",
    )


def _is_between_functions(edit: LineEdit, mended: Tree) -> bool:
    """Whether its mend only adds code, and to no function that head has."""
    homes = (_function(mended, (edit.path, row + 1)) for row in range(edit.start, edit.end))
    return not edit.size and all(home is None or home[1].start > edit.start for home in homes)


def _in_head(edit: LineEdit, all_edits: Sequence[LineEdit], head: Tree) -> Iterable[int]:
    """Its lines, or if it has none, those on either side of the gap."""
    start = edit.start_after(all_edits)
    if edit.size:
        return range(start + 1, start + edit.size + 1)
    return range(max(1, start), min(start + 1, len(split_lines(head.text(edit.path)))) + 1)


def _function(head: Tree, line: Line) -> tuple[str, range] | None:
    node = function_at(source_of(head.text(line[0])), line[1])
    return (node.name, lines_of(node)) if node else None


def _places(head: Tree, lines: Iterable[Line]) -> Iterator[Place]:
    groups: dict[tuple[str, tuple[int, int] | None], set[int]] = {}
    for line in lines:
        function = _function(head, line)
        span = (function[1][0], function[1][-1]) if function else None
        groups.setdefault((line[0], span), set()).add(line[1])
    for (path, span), numbers in groups.items():
        yield Place(path=path, lines=tuple(sorted(numbers)), function=span)


def _calling_for(
    candidate: Candidate, own: list[Line], in_diff: list[Line], head: Tree, mended: Tree
) -> list[Line]:
    """The changed lines that are tied most closely to the mend, by the names that they share."""
    texts = {path: split_lines(head.text(path)) for path, _ in in_diff}
    faulty = names_in("".join(edit.text for edit in candidate.edits))
    sound = set[str]()
    for edit in candidate.edits:
        sound |= names_in("".join(split_lines(mended.text(edit.path))[edit.start : edit.end]))
    homes = {function for line in own if (function := _function(head, line))}

    def text(line: Line) -> str:
        return "".join(texts[line[0]][line[1] - 1 : line[1]])

    def closeness(line: Line) -> int:
        names = names_in(text(line))
        function = _function(head, line)
        is_callee = function is not None and function[0] in sound | faulty
        is_caller = any(name in names for name, _ in homes)
        return 2 * bool(names & (sound ^ faulty)) + 2 * is_callee + is_caller + (function in homes)

    is_import = re.compile(r"\s*(import|from) ").match
    ranks = {line: 0 if is_import(text(line)) else closeness(line) for line in in_diff}
    least = max(1, max(ranks.values(), default=0) - 1)
    tied = sorted((line for line in in_diff if ranks[line] >= least), key=lambda line: -ranks[line])
    # A bug that history traced to this commit has a cause in it, even if they share no name.
    if (
        not tied
        and candidate.origin in REAL - {"found"}
        and len(in_diff) <= 3 * _MOST_CALLING_LINES
    ):
        return in_diff
    return tied[:_MOST_CALLING_LINES]
