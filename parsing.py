"""Parses other people's Python."""

import ast
import threading
import warnings
from types import CodeType

# Neither catch_warnings nor, before Python 3.11.8, ast.parse may run in two threads at once.
_parsing = threading.Lock()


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
