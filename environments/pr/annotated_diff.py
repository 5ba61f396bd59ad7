"""A diff as rows to show, with notes on their lines in head."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from code_review_env.repositories.diffs import FileDiff, parse_diff

_KINDS = {"+": "added", "-": "removed", " ": "same", "": "hunk"}


class Note(NamedTuple):
    path: str
    lines: Sequence[int]
    about: Any


@dataclass
class Row:
    kind: str
    text: str
    number: int | None = None  # in head
    notes: list[Note] = field(default_factory=list)  # those that stand below it
    is_marked: bool = False


@dataclass
class File:
    path: str
    rows: list[Row] = field(default_factory=list)
    elsewhere: list[Note] = field(default_factory=list)  # on lines that the diff doesn't show
    has_notes: bool = False


def annotated(diff: str, notes: Sequence[Note] = ()) -> list[File]:
    """The diff's files, and then any others that have a note."""
    files = {file.path: File(file.path, [*_rows(file)]) for file in parse_diff(diff)}
    for note in notes:
        file = files.setdefault(note.path, File(note.path))
        rows = [row for row in file.rows if row.number in note.lines]
        for row in rows:
            row.is_marked = True
        (rows[-1].notes if rows else file.elsewhere).append(note)
        file.has_notes = True
    return list(files.values())


def _rows(file: FileDiff) -> Iterator[Row]:
    yield from (Row("hunk", remark) for remark in file.remarks)
    for hunk in file.hunks:
        yield Row("hunk", hunk.heading)
        for mark, text, _, number in hunk.lines:
            in_head = number if mark in ("+", " ") else None
            yield Row(_KINDS[mark], mark + text.removesuffix("\r"), in_head)
