"""Code, diffs and descriptions as escaped HTML."""

import re
from difflib import unified_diff
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

# Lexing and diffing take quadratic time on contrived input.
_MOST_COLOURED_CHARS = 12_000
_MOST_COMPARED_LINES = 600

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_WRAPPED_LINE = re.compile(r"(?<=\S)\n(?![\s*-]|\d+\.)")
_KINDS = {" ": "same", "+": "added", "-": "removed"}


class Line(NamedTuple):
    kind: str  # same, added, removed, file or gap
    html: Markup
    old: int | None = None
    new: int | None = None


def prose(text: str) -> Markup:
    """Docstring-like text, with its paragraphs free to reflow and its `names` set as code."""
    paragraphs = text.strip().split("\n\n")
    flowing = "\n\n".join(p if ">>>" in p else _WRAPPED_LINE.sub(" ", p) for p in paragraphs)
    return Markup(_CODE_SPAN.sub(r"<code>\1</code>", str(escape(flowing))))


def coloured(code: str, language: str = "python") -> Markup:
    if len(code) > _MOST_COLOURED_CHARS or "\r" in code:
        return escape(code)
    lexer = get_lexer_by_name(language, stripnl=False)
    html = highlight(f"{code}\n", lexer, HtmlFormatter(nowrap=True, classprefix="py-"))
    return Markup(html.removesuffix("\n"))


def diff_lines(diff: str) -> list[Line]:
    """Of a valid unified diff."""
    shown: list[Line] = []
    lines = iter(diff.replace("\r\n", "\n").split("\n"))
    old_path = ""
    for line in lines:
        if line.startswith("--- "):
            old_path = line[4:].strip().removeprefix("a/")
        elif line.startswith("+++ "):
            path = line[4:].strip().removeprefix("b/")
            shown.append(Line("file", escape(old_path if path == "/dev/null" else path)))
        elif hunk := _HUNK.match(line):
            old, old_count, new, new_count = (int(number or 1) for number in hunk.groups())
            body = []
            while old_count > 0 or new_count > 0:
                marked = next(lines, "") or " "
                if marked[0] in _KINDS:
                    body.append(marked)
                    old_count -= marked[0] != "+"
                    new_count -= marked[0] != "-"
            if shown and shown[-1].kind != "file":
                shown.append(Line("gap", Markup("⋯")))
            shown += _numbered(body, old, new, len(diff) <= _MOST_COLOURED_CHARS)
    return shown


def change_lines(before: str, after: str) -> list[Line] | None:
    """What was edited, or None if there is too much to compare."""
    sides = [re.split(r"\r\n?|\n", code.rstrip()) for code in (before, after)]
    if max(map(len, sides)) > _MOST_COMPARED_LINES:
        return None
    lines = diff_lines("\n".join(unified_diff(sides[0], sides[1], lineterm="", n=2)))
    return lines[1:]


def _numbered(body: list[str], old: int, new: int, in_colour: bool) -> list[Line]:
    def side(without: str) -> list[Markup]:
        """Lexed whole, since a string can span lines."""
        code = "\n".join(line[1:] for line in body if line[0] != without)
        return (coloured(code) if in_colour else escape(code)).split("\n")

    before, after = enumerate(side("+"), old), enumerate(side("-"), new)
    lines = []
    for mark in (line[0] for line in body):
        was = next(before) if mark != "+" else (None, Markup())
        now = next(after) if mark != "-" else (None, was[1])
        lines.append(Line(_KINDS[mark], now[1], was[0], now[0]))
    return lines
