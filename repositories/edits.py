"""Changes to a tree's text files, by whole lines, and the diffs that show them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from code_review_env.repositories.diffs import NO_FILE, parse_diff
from code_review_env.repositories.renames import renames
from code_review_env.repositories.snapshots import Tree

_CONTEXT_LINES = 3
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_HEADING = re.compile(r"\s*(async def|def|class) ")


class LineEdit(NamedTuple):
    """`text` takes the place of the lines from `start` up to `end`, counted from 0."""

    path: str
    start: int
    end: int
    text: str

    @property
    def size(self) -> int:
        return len(split_lines(self.text))

    def start_after(self, edits: Iterable["LineEdit"]) -> int:
        """Where its text starts once all these edits are made."""
        above = (edit for edit in edits if edit.path == self.path and edit < self)
        return self.start + sum(edit.size - (edit.end - edit.start) for edit in above)


class Added(NamedTuple):
    path: str
    number: int  # in the new file, counted from 1
    text: str


class Hunk(NamedTuple):
    """Lines that differ, as ranges of indices into the old and the new text."""

    old: range
    new: range


_Run = tuple[int, int, "_Run | None"]  # a line's place in each text, and the lines before it
Matcher = Callable[[Sequence[str], Sequence[str]], list[Hunk]]


def split_lines(text: str) -> list[str]:
    """Unlike `splitlines`, only at newlines, as Python and git count them."""
    return _LINE.findall(text)


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    # Matching is slow on long files, most of whose lines lie before or after every change.
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[~n] != new[~n]), shorter - head)
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(None, *middles, autojunk=len(middles[1]) > 1500)
    return [
        Hunk(range(head + i, head + j), range(head + k, head + m))
        for tag, i, j, k, m in matcher.get_opcodes()
        if tag != "equal"
    ]


def rough_hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """For text that anyone may have written: it never takes long, and goes by unique lines."""
    counts = Counter(old), Counter(new)
    places = {line: n for n, line in enumerate(new) if counts[0][line] == counts[1][line] == 1}
    ends: list[int] = []  # of the best run of each length whose lines are in order in both
    runs: list[_Run] = []
    for n, line in enumerate(old):
        if line in places:
            length = bisect_left(ends, places[line])
            ends[length : length + 1] = [places[line]]
            runs[length : length + 1] = [(n, places[line], runs[length - 1] if length else None)]
    found = []
    run: _Run | None = (len(old), len(new), runs[-1] if runs else None)
    while run:
        (stop, new_stop, run) = run
        start, new_start = (run[0] + 1, run[1] + 1) if run else (0, 0)
        while start < stop and new_start < new_stop and old[start] == new[new_start]:
            start, new_start = start + 1, new_start + 1
        while start < stop and new_start < new_stop and old[stop - 1] == new[new_stop - 1]:
            stop, new_stop = stop - 1, new_stop - 1
        if start < stop or new_start < new_stop:
            found.append(Hunk(range(start, stop), range(new_start, new_stop)))
    return found[::-1]


def edits_between(path: str, old: str, new: str) -> tuple[LineEdit, ...]:
    after = split_lines(new)
    return tuple(
        LineEdit(path, was.start, was.stop, "".join(after[now.start : now.stop]))
        for was, now in hunks(split_lines(old), after)
    )


def edited(tree: Tree, edits: Iterable[LineEdit]) -> dict[str, str]:
    """The new text of each file that the edits touch. They must not overlap."""
    files: dict[str, list[str]] = {}
    for path, start, end, text in sorted(edits, reverse=True):
        if path not in files:
            files[path] = split_lines(tree.text(path))
        files[path][start:end] = [text]
    return {path: "".join(lines) for path, lines in files.items()}


def undone(
    edits: Iterable[LineEdit], all_edits: Sequence[LineEdit], before: Tree
) -> tuple[LineEdit, ...]:
    """What takes those edits back out of the tree that all of them have made of `before`."""
    undoing = []
    for edit in edits:
        start = edit.start_after(all_edits)
        was = split_lines(before.text(edit.path))[edit.start : edit.end]
        undoing.append(LineEdit(edit.path, start, start + edit.size, "".join(was)))
    return tuple(undoing)


def tree_diff(old: Tree, new: Tree, follows_renames: bool = True, match: Matcher = hunks) -> str:
    """Older packs show a renamed file as one that is deleted and one that is new."""
    was = renames(old, new) if follows_renames else {}
    paths = sorted({*old.differences(new)} - {*was.values()})
    return "".join(line for p in paths for line in _file_diff(was.get(p, p), p, old, new, match))


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]


def added_lines(diff: str) -> list[Added]:
    return [line for mark, line in _marked_lines(diff) if mark == "+"]


def changed_lines(diff: str) -> dict[str, list[int]]:
    """Each file's added lines, and those that now stand where others were cut."""
    changed: dict[str, set[int]] = {}
    for _, line in _marked_lines(diff):
        changed.setdefault(line.path, set()).add(line.number)
    return {path: sorted(numbers) for path, numbers in changed.items()}


def _marked_lines(diff: str) -> Iterator[tuple[str, Added]]:
    """But for the files that it deletes."""
    for file in parse_diff(diff):
        for line in () if file.is_deleted else file.lines:
            if line.mark != " ":
                yield line.mark, Added(file.path, max(1, line.new), line.text)


def _file_diff(was: str, path: str, old: Tree, new: Tree, match: Matcher) -> Iterator[str]:
    yield f"diff --git a/{was} b/{path}\n"
    if was != path:
        yield f"rename from {was}\nrename to {path}\n"
        if old.ids[was] == new.ids[path]:
            return
    elif path not in old or path not in new:
        yield f"{'new' if path in new else 'deleted'} file mode 100644\n"
    names = f"a/{was}" if was in old else NO_FILE, f"b/{path}" if path in new else NO_FILE
    if is_binary(old.get(was, b"")) or is_binary(new.get(path, b"")):
        yield f"Binary files {names[0]} and {names[1]} differ\n"
        return
    before, after = split_lines(old.text(was)), split_lines(new.text(path))
    groups: list[list[Hunk]] = []
    for hunk in match(before, after):
        if not groups or hunk.old.start - groups[-1][-1].old.stop > 2 * _CONTEXT_LINES:
            groups.append([])
        groups[-1].append(hunk)
    if groups:
        yield f"--- {names[0]}\n+++ {names[1]}\n"
    for group in groups:
        yield from _group_diff(group, before, after)


def _group_diff(group: list[Hunk], before: list[str], after: list[str]) -> Iterator[str]:
    def marked(mark: str, lines: list[str]) -> Iterator[str]:
        for line in lines:
            yield mark + (line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n")

    def span(first: range, last: range) -> str:
        start, count = first.start - lead, last.stop + trail - first.start + lead
        return f"{start + bool(count)},{count}"

    first, last = group[0], group[-1]
    lead = min(_CONTEXT_LINES, first.old.start)
    trail = min(_CONTEXT_LINES, len(before) - last.old.stop)
    at = first.old.start - lead
    above = (before[n] for n in range(at - 1, -1, -1))
    heading = next((f" {line.strip()}" for line in above if _HEADING.match(line)), "")
    yield f"@@ -{span(first.old, last.old)} +{span(first.new, last.new)} @@{heading[:80]}\n"
    for hunk in group:
        yield from marked(" ", before[at : hunk.old.start])
        yield from marked("-", before[hunk.old.start : hunk.old.stop])
        yield from marked("+", after[hunk.new.start : hunk.new.stop])
        at = hunk.old.stop
    yield from marked(" ", before[at : at + trail])
