"""Compiles a repository's code, and runs none of it. For another Python, it is a program there."""

from __future__ import annotations

import ast
import marshal
import sys
import warnings
from collections.abc import Iterator
from inspect import CO_OPTIMIZED
from types import CodeType
from typing import Any

PLAIN_DATA = 4  # the version of marshal that every Python reads
NOT_CODE = (SyntaxError, ValueError, RecursionError, MemoryError)

_LINES: dict[str, Any] = {"co_linetable" if sys.version_info >= (3, 10) else "co_lnotab": b""}


def patch_between(old: bytes, new: bytes) -> bytes:
    """The functions in which two marshalled modules differ, for `lay_over`.

    In a fresh fork, loading and comparing a whole module costs more than most tests.
    """
    return marshal.dumps(list(_differences(marshal.loads(old), marshal.loads(new), ())))


def _differences(old: CodeType, new: CodeType, way: tuple[int, ...]) -> Iterator[object]:
    if old == new:
        return
    if old.co_flags & CO_OPTIMIZED or own_part(old) != own_part(new):
        yield way, marshal.dumps(new)
        return
    for at, (one, other) in enumerate(zip(old.co_consts, new.co_consts)):
        if type(one) is CodeType:
            yield from _differences(one, other, (*way, at))


def own_part(code: CodeType) -> CodeType:
    """Without its lines, and the code of the functions and classes within it."""
    constants = tuple(c.co_name if type(c) is CodeType else c for c in code.co_consts)
    return code.replace(co_firstlineno=1, co_consts=constants, **_LINES)


def flattened(node: Any) -> Any:
    """A syntax tree as plain data, in which a node is a dict."""
    if isinstance(node, ast.AST):
        names = (name for name in (*node._fields, *node._attributes) if hasattr(node, name))
        return {"": type(node).__name__, **{name: flattened(getattr(node, name)) for name in names}}
    return [*map(flattened, node)] if isinstance(node, list) else node


def _rebuilt(data: Any) -> Any:
    """With the nodes and fields of this Python."""
    if not isinstance(data, dict):
        return [*map(_rebuilt, data)] if isinstance(data, list) else data
    if not (kind := getattr(ast, data.pop(""), None)):
        raise SyntaxError("this Python lacks a kind of statement")
    fields = {"type_params": [], **{name: _rebuilt(value) for name, value in data.items()}}
    if kind is ast.Subscript and sys.version_info < (3, 9):
        fields["slice"] = _as_slice(fields["slice"])
    return kind(**{n: fields[n] for n in (*kind._fields, *kind._attributes) if n in fields})


def _as_slice(node: Any) -> Any:
    old: Any = ast
    if isinstance(node, ast.Tuple) and any(isinstance(part, ast.Slice) for part in node.elts):
        return old.ExtSlice([*map(_as_slice, node.elts)])
    return node if isinstance(node, ast.Slice) else old.Index(node)


def _compiled(module: Any, path: str) -> bytes:
    return marshal.dumps(compile(_rebuilt(module), path, "exec", dont_inherit=True, optimize=0))


def _serve() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(3000)
    while size := int.from_bytes(sys.stdin.buffer.read(4), "big"):
        name, *arguments = marshal.loads(sys.stdin.buffer.read(size))
        answer: object
        try:
            answer = (_compiled if name == "compile" else patch_between)(*arguments)
        except NOT_CODE as error:
            answer = str(error)
        data = marshal.dumps(answer, PLAIN_DATA)
        sys.stdout.buffer.write(len(data).to_bytes(4, "big") + data)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
