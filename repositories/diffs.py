"""Unified diffs: the one parser of them, and the diff of a single file.

Packs may hold diffs that were trimmed by hand, which a strict parser such as `unidiff` refuses.
"""

import re
from collections import deque
from dataclasses import dataclass, field
from difflib import unified_diff
from typing import NamedTuple

NO_FILE = "/dev/null"

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@(.*)")
_GIT_HEADING = re.compile(r"diff --git (?:a/(.+) b/\1|.*)")


class DiffLine(NamedTuple):
    """On the side that lacks it, its number is that of the next line there."""

    mark: str  # a space, + or -; or nothing for a remark, as on a missing newline
    text: str
    old: int = 0
    new: int = 0


class DiffHunk(NamedTuple):
    heading: str
    place: str  # the end of the heading, which names the function above
    lines: list[DiffLine]
    is_whole: bool  # whether it has the lines that its heading counts


@dataclass
class FileDiff:
    path: str
    renamed_from: str = ""
    is_deleted: bool = False
    remarks: list[str] = field(default_factory=list)  # before the first hunk
    hunks: list[DiffHunk] = field(default_factory=list)
    is_new: bool = False

    @property
    def lines(self) -> list[DiffLine]:
        return [line for hunk in self.hunks for line in hunk.lines if line.mark]


class FileChange(NamedTuple):
    path: str
    before: str
    after: str


def make_diff(change: FileChange) -> str:
    """Shows the whole file, so that every changed function is whole."""
    before, after = _lines(change.before), _lines(change.after)
    old_name = f"a/{change.path}" if before else NO_FILE
    new_name = f"b/{change.path}" if after else NO_FILE
    return "".join(unified_diff(before, after, old_name, new_name, n=len(before) + len(after)))


def parse_diff(diff: str) -> list[FileDiff]:
    """Takes any text. What comes before the first file is passed over."""
    files: list[FileDiff] = []
    lines = deque(diff.removesuffix("\n").split("\n"))
    old_name, is_announced = "", False
    while lines:
        line = lines.popleft().removesuffix("\r")
        if named := _GIT_HEADING.fullmatch(line):
            files.append(FileDiff(named[1] or ""))
            is_announced = True
        elif line.startswith("--- "):
            old_name = line[4:].strip().removeprefix("a/")
        elif line.startswith("+++ "):
            if not is_announced:
                files.append(FileDiff(""))
            name, file, is_announced = line[4:].strip().removeprefix("b/"), files[-1], False
            file.is_deleted |= name.partition("\t")[0] == NO_FILE
            file.is_new = old_name.partition("\t")[0] == NO_FILE
            file.path = file.path or (old_name if file.is_deleted else name)
        elif files and (heading := _HUNK.match(line)):
            files[-1].hunks.append(_take_hunk(heading, lines))
            is_announced = False
        elif files:
            _add_remark(files[-1], line)
    return [file for file in files if file.path or file.hunks]


def read_diff(diff: str) -> list[FileChange]:
    """The lines that the diff shows of each file. Raises ValueError if it isn't a diff."""
    changes = []
    for file in parse_diff(diff.replace("\r\n", "\n")):
        if broken := next((hunk for hunk in file.hunks if not hunk.is_whole), None):
            counts = broken.heading.removesuffix(broken.place)
            raise ValueError(f"the lines don't match the counts in {counts}")
        before, after = ("".join(f"{x.text}\n" for x in file.lines if x.mark != m) for m in "+-")
        if file.hunks:
            changes.append(FileChange(NO_FILE if file.is_deleted else file.path, before, after))
    if not any(change.before != change.after for change in changes):
        raise ValueError("not a unified diff, or one that changes nothing")
    return changes


def _take_hunk(heading: re.Match[str], rest: deque[str]) -> DiffHunk:
    old, old_count, new, new_count = (int(number or 1) for number in heading.groups()[:4])
    old_end, new_end = old + old_count, new + new_count
    lines = []
    while rest and (old < old_end or new < new_end):
        # Editors strip the space that marks a blank line of context.
        line = rest[0] if rest[0].strip("\r") else f" {rest[0]}"
        in_old, in_new = line[0] in " -", line[0] in " +"
        if line[0] not in " +-\\" or old + in_old > old_end or new + in_new > new_end:
            break
        rest.popleft()
        mark = line[0].strip("\\")
        lines.append(DiffLine(mark, line.removeprefix(mark), old, new))
        old, new = old + in_old, new + in_new
    return DiffHunk(heading[0], heading[5], lines, (old, new) == (old_end, new_end))


def _add_remark(file: FileDiff, line: str) -> None:
    if file.hunks:
        file.hunks[-1].lines.append(DiffLine("", line))
        return
    file.remarks.append(line)
    if line.startswith("deleted file"):
        file.is_deleted = True
    elif line.startswith("rename from "):
        file.renamed_from = line.removeprefix("rename from ")
    elif line.startswith("rename to "):
        file.path = line.removeprefix("rename to ")


def _lines(text: str) -> list[str]:
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return [f"{line}\n" for line in lines] if text else []
