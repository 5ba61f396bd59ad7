"""The kinds of bug that can be injected. Each is one small function, and one row of KINDS."""

import ast
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from code_review_env.authoring.generator.source import (
    MIRRORS,
    OPERATORS,
    OPPOSITES,
    Change,
    Edit,
    Finder,
    Source,
    is_guard,
)

Found = Iterator[Edit | Change]


class Kind(NamedTuple):
    find: Finder
    weakness: str
    summary: str
    # It looks no different from its own mend. The other kinds show in the words that they add
    # or drop, so they go only into new code, where there is nothing to compare them with.
    symmetric: bool = False
    # It confuses two values, which must be of one type, or the bug would show at a glance.
    mix_up: bool = False


KINDS: dict[str, Kind] = {}


def _kind(
    weakness: str, *, symmetric: bool = False, mix_up: bool = False
) -> Callable[[Finder], Finder]:
    """The function's docstring opens the task's explanation."""

    def register(find: Finder) -> Finder:
        KINDS[find.__name__] = Kind(find, weakness, find.__doc__ or "", symmetric, mix_up)
        return find

    return register


def _both_ways(*pairs: str) -> dict[str, str]:
    return {a: b for pair in pairs for a, b in (pair.split(), pair.split()[::-1])}


_BOUNDARIES = _both_ways("< <=", "> >=")
_ARITHMETIC = {"+": "-", "-": "+", "*": "+", "//": "%", "%": "//", "/": "//"}
_FUNCTIONS = _both_ways("min max", "any all") | {"round": "int", "sorted": "list", "sum": "max"}
_METHODS = _both_ways(
    "append extend",
    "startswith endswith",
    "split rsplit",
    "partition rpartition",
    "find rfind",
    "lstrip rstrip",
    "lower upper",
    "ljust rjust",
    "keys values",
    "floor ceil",
    "bisect_left bisect_right",
    "pop popleft",
) | {"strip": "lstrip", "fullmatch": "match", "setdefault": "get", "discard": "remove"}
_CLEANING = ("strip", "lstrip", "rstrip", "lower", "upper", "casefold")
_COPIES = ("list", "dict", "set", "copy", "deepcopy")


def _comparisons(source: Source, node: Any, swaps: dict[str, str]) -> Found:
    if isinstance(node, ast.Compare):
        for (left, right), op in zip(pairwise([node.left, *node.comparators]), node.ops):
            if new := swaps.get(OPERATORS[type(op)]):
                yield source.between(left, right, op, new)


def _called(node: Any) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "id", None) or getattr(function, "attr", ""))


def _alike(one: ast.AST, other: ast.AST) -> bool:
    """Whether someone could swap them. Nobody writes `1 - x` for `x - 1`."""
    literals = ast.Constant | ast.List | ast.Dict
    return isinstance(one, literals) == isinstance(other, literals)


def _removal(source: Source, statement: ast.stmt) -> Found:
    if len(source.block_of(statement)) > 1:
        yield source.replace_lines(statement)


@_kind("off-by-one", symmetric=True)
def boundary(source: Source, node: Any) -> Found:
    """A comparison is off by one at its boundary."""
    yield from _comparisons(source, node, _BOUNDARIES)


@_kind("off-by-one")
def forgotten_one(source: Source, node: Any) -> Found:
    """A count or index is off by one."""
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)):
            yield source.replace(node, source.of(left))


@_kind("off-by-one")
def shifted_range(source: Source, node: Any) -> Found:
    """A range or slice is off by one."""
    bounds = node.args[:2] if _called(node) == "range" else []
    for bound in [node.lower, node.upper] if isinstance(node, ast.Slice) else bounds:
        if isinstance(bound, ast.Name | ast.Attribute | ast.Call):
            yield from (source.replace(bound, f"{source.of(bound)} {sign} 1") for sign in "+-")


@_kind("wrong-condition")
def inverted_comparison(source: Source, node: Any) -> Found:
    """A comparison is inverted."""
    yield from _comparisons(source, node, MIRRORS | OPPOSITES)


@_kind("wrong-condition", symmetric=True)
def and_for_or(source: Source, node: Any) -> Found:
    """The condition mixes up `and` and `or`."""
    if isinstance(node, ast.BoolOp):
        new = "or" if isinstance(node.op, ast.And) else "and"
        yield from (source.between(a, b, node.op, new) for a, b in pairwise(node.values))


@_kind("wrong-condition")
def dropped_clause(source: Source, node: Any) -> Found:
    """The condition lacks one of its clauses."""
    if isinstance(node, ast.BoolOp):
        yield Edit(source.start(node.values[0]), source.start(node.values[1]), "")
        yield Edit(source.end(node.values[-2]), source.end(node.values[-1]), "")


@_kind("wrong-condition")
def negation(source: Source, node: Any) -> Found:
    """The condition is inverted."""
    if isinstance(node, ast.If | ast.IfExp) and not isinstance(node.test, ast.Compare | ast.BoolOp):
        yield source.replace(node.test, source.negated(node.test))


@_kind("wrong-condition")
def falsy_for_none(source: Source, node: Any) -> Found:
    """The condition treats every falsy value as None."""
    match node:
        case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
            yield source.replace(node, "not " * isinstance(op, ast.Is) + source.operand(left))


@_kind("wrong-calculation")
def wrong_operator(source: Source, node: Any) -> Found:
    """The calculation uses the wrong operator."""
    if isinstance(node, ast.BinOp | ast.AugAssign):
        operands = (
            (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)
        )
        if new := _ARITHMETIC.get(OPERATORS.get(type(node.op), "")):
            yield source.between(*operands, node.op, new)


@_kind("wrong-calculation")
def overwrite(source: Source, node: Any) -> Found:
    """A running total is overwritten instead of accumulated."""
    if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add):
        yield source.between(node.target, node.value, node.op, "")


@_kind("wrong-calculation")
def wrong_function(source: Source, node: Any) -> Found:
    """The calculation calls the wrong function."""
    if _called(node) in _FUNCTIONS and isinstance(node.func, ast.Name):
        yield source.replace(node.func, _FUNCTIONS[node.func.id])


@_kind("wrong-value")
def wrong_method(source: Source, node: Any) -> Found:
    """The wrong method is called."""
    if _called(node) in _METHODS and isinstance(node.func, ast.Attribute):
        end = source.end(node.func)
        yield Edit(end - len(node.func.attr), end, _METHODS[node.func.attr])


@_kind("wrong-value")
def wrong_constant(source: Source, node: Any) -> Found:
    """The wrong constant is used."""
    match node:
        case ast.Constant(bool(value)):
            yield source.replace(node, str(not value))
        case ast.Constant(int(value)):
            near = {0: 1, 1: 0}.get(value, value // 10 if value % 100 == 0 else value + 1)
            yield source.replace(node, str(near))


@_kind("wrong-value", symmetric=True, mix_up=True)
def wrong_variable(source: Source, node: Any) -> Found:
    """The wrong variable is used."""
    function = source.function_of(node) if isinstance(node, ast.Name) else None
    if function and isinstance(node.ctx, ast.Load) and node.id != "self":
        names = [argument.arg for argument in function.args.args if argument.arg != "self"]
        stores = (n for n in ast.walk(function) if isinstance(n, ast.Name))
        names += [n.id for n in stores if isinstance(n.ctx, ast.Store) and n.lineno < node.lineno]
        if node.id in names:
            yield from (source.replace(node, n) for n in dict.fromkeys(names) if n != node.id)


@_kind("wrong-value", symmetric=True, mix_up=True)
def wrong_field(source: Source, node: Any) -> Found:
    """The wrong field is used."""
    if field := source.field_of(node):
        yield from (source.replace(node, text) for text in source.accesses[field])


@_kind("wrong-order", symmetric=True, mix_up=True)
def swapped_arguments(source: Source, node: Any) -> Found:
    """Two arguments are swapped."""
    if isinstance(node, ast.Call) and _called(node) != "isinstance":
        yield from (source.swap(a, b) for a, b in pairwise(node.args) if _alike(a, b))


@_kind("wrong-order", symmetric=True, mix_up=True)
def swapped_values(source: Source, node: Any) -> Found:
    """Two values are swapped."""
    match node:
        case (
            ast.BinOp(a, ast.Sub() | ast.Div() | ast.FloorDiv(), b)
            | ast.IfExp(_, a, b)
            | ast.Tuple([a, b, *_])
        ) if _alike(a, b):
            yield source.swap(a, b)


@_kind("wrong-order")
def sort_direction(source: Source, node: Any) -> Found:
    """The sort order is wrong."""
    if _called(node) in ("sorted", "sort"):
        parts = [*node.args, *node.keywords]
        for before, part in pairwise(parts):
            yield Edit(source.end(before), source.end(part), "")
        for inner in ast.walk(node):
            if isinstance(inner, ast.UnaryOp) and isinstance(inner.op, ast.USub):
                yield source.replace(inner, source.of(inner.operand))


@_kind("wrong-order", symmetric=True)
def swapped_statements(source: Source, node: Any) -> Found:
    """Two steps are in the wrong order."""
    for a, b in (
        pairwise(node.body) if isinstance(node, ast.FunctionDef | ast.For | ast.While) else ()
    ):
        if not isinstance(b, ast.Return) and b.end_lineno == b.lineno + is_guard(b):
            yield source.swap(a, b)


@_kind("missing-check")
def missing_guard(source: Source, node: Any) -> Found:
    """A guard is missing."""
    if is_guard(node):
        yield from _removal(source, node)


@_kind("missing-check")
def missing_clamp(source: Source, node: Any) -> Found:
    """A limit is not enforced, as the check for it is missing."""
    if _called(node) in ("min", "max") and len(node.args) == 2:
        unclamped = (a for a in node.args if not isinstance(a, ast.Constant))
        yield from (source.replace(node, source.of(argument)) for argument in unclamped)


@_kind("missing-step")
def missing_statement(source: Source, node: Any) -> Found:
    """A step is missing."""
    match node:
        case ast.Expr(ast.Call()) | ast.AugAssign() | ast.Delete():
            yield from _removal(source, node)
        case ast.Assign([ast.Attribute() | ast.Subscript()]):
            yield from _removal(source, node)


@_kind("missing-step")
def missing_call(source: Source, node: Any) -> Found:
    """A value is not normalised, as a call is missing."""
    if _called(node) in _CLEANING and isinstance(node.func, ast.Attribute):
        yield Edit(source.end(node.func.value), source.end(node), "")
    elif _called(node) in ("abs", "round", "reversed") and node.args:
        yield source.replace(node, source.of(node.args[0]))


@_kind("shared-state")
def aliasing(source: Source, node: Any) -> Found:
    """An object is aliased where it should be copied."""
    match node:
        case ast.Call(_, [ast.Name() | ast.Attribute() | ast.Subscript() as shared], []) if (
            _called(node) in _COPIES
        ):
            yield source.replace(node, source.of(shared))
        case ast.Call(ast.Attribute(shared, "copy"), []):
            yield source.replace(node, source.of(shared))
        case ast.Subscript(shared, ast.Slice(None, None, None)):
            yield source.replace(node, source.of(shared))


@_kind("shared-state")
def mutable_default(source: Source, node: Any) -> Found:
    """A mutable default argument is shared between calls."""
    match node:
        case ast.Assign([ast.Name(name)], ast.List([]) | ast.Dict([]) as empty):
            function = source.parents[node]
            if isinstance(function, ast.FunctionDef) and function.args.args:
                end = max(map(source.end, [*function.args.args, *function.args.defaults]))
                yield Edit(end, end, f", {name}={source.of(empty)}"), source.replace_lines(node)


@_kind("wrong-control-flow", symmetric=True)
def early_return(source: Source, node: Any) -> Found:
    """The function returns early, inside the loop."""
    match node:
        case ast.FunctionDef(body=[*_, ast.For() | ast.While() as loop, ast.Return() as last]):
            yield source.replace_lines(last, f"{source.indent(loop.body[0])}{source.of(last)}\n")


@_kind("wrong-control-flow")
def break_for_continue(source: Source, node: Any) -> Found:
    """The loop mixes up `break` and `continue`."""
    if isinstance(node, ast.Break | ast.Continue):
        yield source.replace(node, "continue" if isinstance(node, ast.Break) else "break")


@_kind("wrong-control-flow", symmetric=True)
def wrong_indentation(source: Source, node: Any) -> Found:
    """A statement has the wrong indentation."""
    if isinstance(node, ast.If | ast.For) and len(node.body) > 1 and not node.orelse:
        last = node.body[-1]
        if last.lineno == last.end_lineno:
            yield source.replace_lines(last, f"{source.indent(node)}{source.of(last)}\n")


@_kind("swallowed-exception")
def swallowed_exception(source: Source, node: Any) -> Found:
    """An error is swallowed instead of raised."""
    if isinstance(node, ast.Raise):
        handled = isinstance(source.parents[node], ast.ExceptHandler)
        yield source.replace(node, "pass" if handled else "return None")


@_kind("swallowed-exception")
def wrong_exception(source: Source, node: Any) -> Found:
    """The wrong exception is raised or caught."""
    match node:
        case ast.Raise(ast.Call(ast.Name() as name)) | ast.ExceptHandler(ast.Name() as name):
            yield source.replace(name, "KeyError" if name.id == "ValueError" else "ValueError")
