"""Unified diffs: making one, and reading its two sides back.

Packs may hold diffs that were trimmed by hand, which a strict parser such as `unidiff` refuses.
"""

import re
from difflib import unified_diff
from typing import NamedTuple

_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")


class FileChange(NamedTuple):
    path: str
    before: str
    after: str


def make_diff(change: FileChange) -> str:
    """Shows the whole file, so that every changed function is whole."""
    before, after = _lines(change.before), _lines(change.after)
    old_name = f"a/{change.path}" if before else "/dev/null"
    new_name = f"b/{change.path}" if after else "/dev/null"
    return "".join(unified_diff(before, after, old_name, new_name, n=len(before) + len(after)))


def read_diff(diff: str) -> list[FileChange]:
    """The lines that the diff shows of each file. Raises ValueError if it isn't a diff."""
    changes: list[FileChange] = []
    lines = iter(_lines(diff))
    for line in lines:
        if line.startswith("+++ "):
            changes.append(FileChange(line[4:].strip().removeprefix("b/"), "", ""))
        elif (hunk := _HUNK.match(line)) and changes:
            path, before, after = changes[-1]
            old, new = (int(count or 1) for count in hunk.groups())
            while old or new:
                # Editors strip the space that marks a blank line of context.
                line = next(lines, "?")
                mark, text = (" ", line) if line == "\n" else (line[0], line[1:])
                if mark in " -":
                    before, old = before + text, old - 1
                if mark in " +":
                    after, new = after + text, new - 1
                if mark not in " -+\\" or old < 0 or new < 0:
                    raise ValueError(f"the lines don't match the counts in {hunk[0]}")
            changes[-1] = FileChange(path, before, after)
    if not any(change.before != change.after for change in changes):
        raise ValueError("not a unified diff, or one that changes nothing")
    return changes


def _lines(text: str) -> list[str]:
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return [f"{line}\n" for line in lines] if text else []
