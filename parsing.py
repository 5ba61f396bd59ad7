"""Parses other people's Python."""

import ast
import re
import threading
import warnings
from types import CodeType

# Neither catch_warnings nor, before Python 3.11.8, ast.parse may run in two threads at once.
_parsing = threading.Lock()

# Python's parser takes up to 2 KB for a token, and quadratic time or memory for the other two.
MOST_TOKENS = 32_000
_MOST_DOTS = 200  # in one name
_MOST_BRACES_BY_CHARS = 200_000_000  # each field of an f-string scans the text before it

# The words of a string count too, so that no way of quoting can hide code. What follows a `#` is
# free only up to a quote or a brace, since it may be in a string.
_NAME, _GAP = r"[\w\x80-\U0010ffff]++", r"[\s\\]*+"
_TOKEN = re.compile(rf"""{_NAME}(?:{_GAP}\.{_GAP}{_NAME})*+|#[^\n\r'"{{}}]*+|[\n\r]\s*+|\S""")


class TooComplex(MemoryError):
    """Python's parser raises MemoryError too, for code that it gives up on."""


def parse_untrusted(source: str) -> ast.Module:
    """For an agent's code, outside the sandbox. Raises TooComplex rather than spend much on it."""
    if source.count("{") * len(source) > _MOST_BRACES_BY_CHARS:
        raise TooComplex
    if len(source) > MOST_TOKENS or source.count(".") > _MOST_DOTS:
        tokens = 0
        for token in _TOKEN.finditer(source):
            dots = 0 if token[0][0] == "#" else token[0].count(".")
            tokens += 1 + 2 * dots
            if tokens > MOST_TOKENS or dots > _MOST_DOTS:
                raise TooComplex
    return parse_quietly(source)


def parse_quietly(source: str) -> ast.Module:
    """Like `ast.parse`, without the warnings that are none of our business."""
    with _parsing, warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def compile_quietly(tree: ast.Module | ast.Expression, filename: str) -> CodeType:
    with _parsing, warnings.catch_warnings(action="ignore"):
        return compile(tree, filename, "exec" if isinstance(tree, ast.Module) else "eval")


def compile_file_quietly(source: bytes, filename: str) -> CodeType:
    """As an import would."""
    with _parsing, warnings.catch_warnings(action="ignore"):
        return compile(source, filename, "exec", dont_inherit=True, optimize=0)


def first_line(statement: ast.stmt) -> int:
    """Counted from 1. Unlike `lineno`, it is that of the first decorator."""
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
