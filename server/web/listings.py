"""Code, diffs and descriptions as escaped HTML."""

import re
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from functools import lru_cache
from math import inf
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from code_review_env.repositories.diffs import DiffHunk, parse_diff

# Lexing and diffing take quadratic time on contrived input.
_MOST_COLOURED_CHARS = 12_000
_MOST_COLOURED_IN_A_PACK = 200_000  # whose text no visitor wrote
_LINES_AROUND = 4
_MOST_COMPARED_LINES = 600

_LANGUAGES = {"py": "python", "pyi": "python", "toml": "toml", "json": "json", "ini": "ini"}
_CODE_SPAN = re.compile(r"`([^`]+)`")
_WRAPPED_LINE = re.compile(r"(?<=\S)\n(?![\s*-]|\d+\.)")
_KINDS = {" ": "same", "+": "added", "-": "removed"}


class Line(NamedTuple):
    kind: str  # same, added, removed, file or gap
    html: Markup
    old: int | None = None
    new: int | None = None


class File(NamedTuple):
    path: str
    lines: list[Line]
    is_deleted: bool = False
    renamed_from: str = ""


def prose(text: str) -> Markup:
    """Docstring-like text, with its paragraphs free to reflow and its `names` set as code."""
    paragraphs = text.strip().split("\n\n")
    flowing = "\n\n".join(p if ">>>" in p else _WRAPPED_LINE.sub(" ", p) for p in paragraphs)
    return Markup(_CODE_SPAN.sub(r"<code>\1</code>", str(escape(flowing))))


def coloured(code: str, language: str = "python", most: int = _MOST_COLOURED_CHARS) -> Markup:
    if len(code) > most or "\r" in code:
        return escape(code)
    lexer = get_lexer_by_name(language, stripnl=False)
    html = highlight(f"{code}\n", lexer, HtmlFormatter(nowrap=True, classprefix="py-"))
    return Markup(html.removesuffix("\n"))


@lru_cache(maxsize=32)
def diff_files(diff: str, most: int = _MOST_COLOURED_IN_A_PACK) -> list[File]:
    """Of a valid unified diff. The list is shared, so don't change it."""
    files = []
    for file in parse_diff(diff.replace("\r\n", "\n")):
        shown: list[Line] = []
        for hunk in file.hunks:
            if shown or hunk.place.strip():
                shown.append(Line("gap", escape(f"⋯ {hunk.place.strip()}".strip())))
            shown += _numbered(hunk, _language(file.path), most * (len(diff) <= most))
        files.append(File(file.path, shown, file.is_deleted, file.renamed_from))
    return files


def diff_lines(diff: str, most: int = _MOST_COLOURED_IN_A_PACK) -> list[Line]:
    """With a line for each file's name."""
    files = diff_files(diff, most)
    return [line for file in files for line in (Line("file", escape(file.path)), *file.lines)]


def file_lines(path: str, text: str, around: Sequence[int] = ()) -> list[Line]:
    """All of them, or those near these."""
    lines = _coloured_file(path, text)
    first, last = (min(around) - _LINES_AROUND, max(around) + _LINES_AROUND) if around else (0, inf)
    return [Line("same", html, None, n) for n, html in enumerate(lines, 1) if first <= n <= last]


def in_context(file: File, base: str, head: str) -> list[Line]:
    """Coloured from the whole texts, since a hunk may begin inside a string."""
    if max(len(base), len(head)) > _MOST_COLOURED_IN_A_PACK // 4:
        return file.lines

    def recoloured(line: Line) -> Line:
        text, number = (head, line.new) if line.new else (base, line.old)
        return line._replace(html=_coloured_file(file.path, text)[number - 1]) if number else line

    return [*map(recoloured, file.lines)]


def change_lines(before: str, after: str) -> list[Line] | None:
    """What was edited, or None if there is too much to compare."""
    sides = [re.split(r"\r\n?|\n", code.rstrip()) for code in (before, after)]
    if max(map(len, sides)) > _MOST_COMPARED_LINES:
        return None
    diff = "\n".join(unified_diff(sides[0], sides[1], "a.py", "a.py", lineterm="", n=2))
    return diff_lines(diff, _MOST_COLOURED_CHARS)[1:]


@lru_cache(maxsize=64)
def _coloured_file(path: str, text: str) -> list[Markup]:
    code = text.replace("\r\n", "\n").removesuffix("\n")
    return coloured(code, _language(path), _MOST_COLOURED_IN_A_PACK).split("\n")


def _language(path: str) -> str:
    return _LANGUAGES.get(path.rpartition(".")[2], "text")


def _numbered(hunk: DiffHunk, language: str, most: int) -> list[Line]:
    body = [line for line in hunk.lines if line.mark]

    def side(without: str) -> Iterator[Markup]:
        """Lexed whole, since a string can span lines."""
        code = "\n".join(line.text for line in body if line.mark != without)
        return iter(coloured(code, language, most).split("\n"))

    before, after = side("+"), side("-")
    lines = []
    for mark, _, old, new in body:
        was = (old, next(before)) if mark != "+" else (None, Markup())
        now = (new, next(after)) if mark != "-" else (None, was[1])
        lines.append(Line(_KINDS[mark], now[1], was[0], now[0]))
    return lines
