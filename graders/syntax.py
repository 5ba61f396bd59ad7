"""Measurements on a submission's syntax tree."""

import ast
import re
from collections.abc import Callable, Iterator

from code_review_env.parsing import first_line, parse_quietly

# Far past readable code, and far short of what overflows Ruff's stack or ours.
_MAX_TREE_DEPTH = 150
_UNWRITTEN_LEVELS = 8  # such as the `Expr` above a name, and the `Load` below it

_WORD = re.compile(r"\w+")
_BLOCKS = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.Try, ast.TryStar, ast.With, ast.AsyncWith)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

Parser = Callable[[str], ast.Module]  # for an agent's code, `parse_untrusted`


class TooDeep(Exception):
    pass


def parse(code: str, parser: Parser = parse_quietly) -> ast.Module | None:
    """None if it isn't Python. Raises TooDeep for a tree that isn't safe to walk or lint."""
    try:
        tree = parser(code)
    except (SyntaxError, ValueError):
        return None
    except (RecursionError, MemoryError):
        raise TooDeep from None
    level: list[ast.AST] = [tree]
    for room in range(_MAX_TREE_DEPTH, 0, -1):
        children = (child for node in level for child in ast.iter_child_nodes(node))
        if not (level := [child for child in children if not _surely_fits(child, room)]):
            return tree
    raise TooDeep


def _surely_fits(node: ast.AST, levels: int) -> bool:
    """A statement on one line has hardly more levels than characters."""
    if not isinstance(node, ast.stmt) or node.end_lineno != first_line(node):
        return False
    return (node.end_col_offset or 0) - node.col_offset + _UNWRITTEN_LEVELS < levels


def parse_or_none(code: str, parser: Parser = parse_quietly) -> ast.Module | None:
    try:
        return parse(code, parser)
    except TooDeep:
        return None


def nesting_depth(node: ast.AST, in_function: bool = False) -> int:
    """How deep control flow nests. An `elif` is level with its `if`."""
    is_function = isinstance(node, _FUNCTIONS)
    depths = (
        nesting_depth(child, in_function or is_function) - _is_elif(child, node)
        for child in ast.iter_child_nodes(node)
    )
    own = int(isinstance(node, (*_BLOCKS, ast.Match, ast.IfExp)) or (is_function and in_function))
    if isinstance(node, _COMPREHENSIONS):
        own = len(node.generators)
    elif isinstance(node, ast.Lambda):
        own = int(any(isinstance(inner, ast.Lambda) for inner in ast.walk(node.body)))
    return own + max(depths, default=0)


def most_decisions(tree: ast.AST) -> int:
    """The most decisions that any one statement holds, apart from those in its blocks."""
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    return max((sum(map(_decisions, _own_parts(node))) for node in statements), default=0)


def imports(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """What each import brings in, in full, and the name that it binds."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name, alias.asname or alias.name.partition(".")[0]
        elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
            for alias in node.names:
                yield f"{node.module}.{alias.name}", alias.asname or alias.name


def names_read(tree: ast.AST) -> set[str]:
    """Names whose value is used, in quoted annotations too. A name standing alone is no use."""
    names, idle = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr):
            idle.add(id(node.value))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            if id(node) not in idle:
                names.add(node.id)
        elif annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
            names.update(_words_in(annotation))
    return names


def _words_in(annotation: ast.AST) -> Iterator[str]:
    """Without `ast.unparse`, which raises on a huge number and on some f-strings."""
    for node in ast.walk(annotation):
        for _, value in ast.iter_fields(node):
            if isinstance(value, str):
                yield from _WORD.findall(value)


def _is_elif(node: ast.AST, parent: ast.AST) -> bool:
    if not (isinstance(node, ast.If) and isinstance(parent, ast.If)):
        return False
    return parent.orelse == [node] and node.col_offset == parent.col_offset


def _own_parts(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt):
            yield child
            yield from _own_parts(child)


def _decisions(node: ast.AST) -> int:
    match node:
        case ast.BoolOp():
            return len(node.values) - 1
        case ast.comprehension():
            return 1 + len(node.ifs)
        case ast.IfExp() | ast.Lambda():
            return 1
        # The rest are ways to spell a decision without `if`.
        case ast.Subscript(slice=ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not())):
            return 1
        case ast.Subscript(value=ast.Tuple() | ast.List() | ast.Dict()):
            return 1
        case ast.BinOp(left=ast.Compare()) | ast.BinOp(right=ast.Compare()):
            return 1
    return 0
