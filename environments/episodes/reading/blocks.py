"""Finds the blocks of code in Markdown, as models write it."""

import ast
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from code_review_env.graders.syntax import parse_or_none
from code_review_env.parsing import parse_untrusted
from code_review_env.tasks.field_types import MAX_CODE_BYTES

# Fences only: the rule for quotations is quadratic, and a list would end a block that isn't
# indented under its item.
_MARKDOWN = MarkdownIt("zero").enable("fence").disable(["inline", "text_join"])

_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.?|"(?!""))*+(?:"""|\Z)'
    r"|'''(?:[^'\\]++|\\.?|'(?!''))*+(?:'''|\Z)"
    r'|"(?:[^"\\\n]++|\\.?)*+"?'
    r"|(?<![A-Za-z]{3})'(?:[^'\\\n]++|\\.?)*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)
_FENCE = re.compile(r"`{3,}|~{3,}")
# No answer holds a surrogate, so these can stand for the characters of a fence that isn't one.
_HIDE, _SHOW = str.maketrans("`~", "\ud800\ud801"), str.maketrans("\ud800\ud801", "`~")
_PYTHON = re.compile(r"\s*+[{.]*+(?:python3?|py3?)\b", re.IGNORECASE)
_LANGUAGE = re.compile(r"[\w+#-]*+\s*+")
_QUOTED_FENCE = re.compile(r"^> ?```", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^>(?: |$)", re.MULTILINE)
_CODE_START = re.compile(
    r"^(?:(?:async )?def \w++ ?[(\[]|class \w++ ?[:(\[]|from [\w.]++ import "
    r"|import [\w.]++(?:$|,| as )|@[\w.]++(?:$|\()|[A-Z_][A-Z_\d]*+ = )",
    re.MULTILINE,
)
_MOST_CUTS = 8


class Block(NamedTuple):
    code: str
    fenced: bool
    language: str = ""
    lead_in: str = ""  # the last line of prose before it


def code_blocks(text: str) -> list[Block]:
    """In order: what is fenced, and the code that stands bare in the prose between."""
    if "```" not in text and "~~~" not in text:
        return list(_bare_code(text))
    if _QUOTED_FENCE.search(text):
        text = _QUOTE_MARK.sub("", text)
    # A fence in a Python string is none. But prose and broken code have stray quotes.
    readings = dict.fromkeys([_STRING_OR_COMMENT.sub(_hide_fences, text), text])
    found = [list(_blocks(reading)) for reading in readings]
    return max(found, key=_amount_of_python) if len(found) > 1 else found[0]


def tree_of(code: str) -> ast.Module | None:
    return parse_or_none(code, parse_untrusted) if len(code) <= MAX_CODE_BYTES else None


def is_program(text: str) -> bool:
    """Prose may parse too, as an expression or an annotation."""
    tree = tree_of(text)
    return tree is not None and not all(isinstance(n, ast.Expr | ast.AnnAssign) for n in tree.body)


def _hide_fences(string: re.Match[str]) -> str:
    return string[0].translate(_HIDE) if _FENCE.search(string[0]) else string[0]


def _amount_of_python(blocks: list[Block]) -> int:
    return sum(len(block.code) for block in blocks if is_program(block.code))


def _blocks(text: str) -> Iterator[Block]:
    lines = _with_first_fence([part for line in text.split("\n") for part in _fence_apart(line)])
    position = 0
    for token in _MARKDOWN.parse("\n".join(lines)):
        if token.type == "fence" and token.map:
            prose = "\n".join(lines[position : token.map[0]])
            yield from _bare_code(prose)
            code = token.content.translate(_SHOW)
            if code.lstrip("\n")[:1].isspace():
                code = textwrap.dedent(code)
            yield Block(code, True, token.info.strip().lower(), prose.rstrip().rpartition("\n")[2])
            position = token.map[1]
    yield from _bare_code("\n".join(lines[position:]))


def _fence_apart(line: str) -> list[str]:
    """Markdown wants a fence on a line of its own, and models run it into text or code."""
    if not (fence := _FENCE.search(line)):
        return [line]
    before, after = line[: fence.start()], line[fence.end() :]
    python = _PYTHON.match(after)
    if before.strip():
        if fence[0][0] == "`" and not (after[python.end() :] if python else after).strip():
            return [before, fence[0] + after]
        return [line]
    if python and "```" not in after:
        return [f"{fence[0]}python"]
    if after.rstrip().endswith(fence[0]):  # a whole block on one line
        return [fence[0], after[python.end() if python else 0 :].strip().rstrip("`~"), fence[0]]
    if _LANGUAGE.fullmatch(after) and not after.istitle():
        return [fence[0] + after]
    return [fence[0], after]


def _with_first_fence(lines: list[str]) -> list[str]:
    """Where the prompt opened the block, the answer's first fence closes one."""
    first = next((n for n, line in enumerate(lines) if _FENCE.match(line)), 0)
    before = "\n".join(lines[:first]).translate(_SHOW)
    if _FENCE.fullmatch(lines[first].strip()) and (start := _CODE_START.search(before)):
        for offset in (0, start.start()):
            if is_program(before[offset:]):
                at = before.count("\n", 0, offset)
                return [*lines[:at], lines[first], *lines[at:]]
    return lines


def _bare_code(prose: str) -> Iterator[Block]:
    """From the first line of code to the first of prose, which the compiler finds."""
    if not (start := _CODE_START.search(prose)):
        return
    lines = prose[start.start() :][:MAX_CODE_BYTES].translate(_SHOW).split("\n")
    for _ in range(_MOST_CUTS):
        end = _line_of_error("\n".join(lines)) - 1
        while 0 < end < len(lines) and not lines[end][:1].strip():
            end -= 1
        if not 0 < end < len(lines) or _CODE_START.match(lines[end]):
            break
        del lines[end:]
    yield Block("\n".join(lines).rstrip() + "\n", False)


def _line_of_error(code: str) -> int:
    try:
        parse_untrusted(code)
    except SyntaxError as error:
        return error.lineno or 0
    except (ValueError, RecursionError, MemoryError):
        pass
    return 0
