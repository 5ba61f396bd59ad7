"""A diff as rows to show, with notes on their lines in head."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_FILE = re.compile(r"diff --git a/(.*) b/\1$")
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")
_KINDS = {"+": "added", "-": "removed", " ": "same"}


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
    files = {file.path: file for file in _files(diff)}
    for note in notes:
        file = files.setdefault(note.path, File(note.path))
        rows = [row for row in file.rows if row.number in note.lines]
        for row in rows:
            row.is_marked = True
        (rows[-1].notes if rows else file.elsewhere).append(note)
        file.has_notes = True
    return list(files.values())


def _files(diff: str) -> Iterator[File]:
    for part in re.split(r"^(?=diff --git )", diff, flags=re.MULTILINE):
        first, *lines = part.removesuffix("\n").split("\n")
        if named := _FILE.match(first):
            yield File(named[1], list(_rows(lines)))


def _rows(lines: Sequence[str]) -> Iterator[Row]:
    number = None
    for line in (line.removesuffix("\r") for line in lines):
        if hunk := _HUNK.match(line):
            number = int(hunk[1])
            yield Row("hunk", line)
        elif number is None or line[:1] not in _KINDS:
            if not line.startswith(("--- ", "+++ ")):
                yield Row("hunk", line)
        elif line[0] == "-":
            yield Row("removed", line)
        else:
            yield Row(_KINDS[line[0]], line, number)
            number += 1
