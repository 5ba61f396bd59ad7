"""Rewrites that keep behaviour, for diffs that are sound, and to surround those that aren't.

Several look like a kind of bug on purpose: swapped operands, a changed boundary, another name.
"""

import ast
from collections.abc import Iterator
from typing import Any

from code_review_env.authoring.generator.source import (
    MIRRORS,
    OPERATORS,
    Change,
    Edit,
    Finder,
    Function,
    Source,
    is_guard,
    seeded,
)

Found = Iterator[Edit | Change]

_RENAMINGS = ("the_{}", "this_{}", "current_{}", "own_{}")
_COMMENTS = (
    "# TODO: cover this with a test.",
    "# Keep this in step with the documentation.",
    "# See the description for the rules.",
    "# Other modules rely on this.",
    "# Reviewed for the next release.",
)
_SPARE_IMPORTS = ("os", "sys", "time", "types", "copy", "string", "operator", "itertools")


def _is_pure(node: ast.AST) -> bool:
    """Whether it can be evaluated twice, or out of turn."""
    calls = (n for n in ast.walk(node) if isinstance(n, ast.Call | ast.NamedExpr | ast.Yield))
    return all(isinstance(n, ast.Call) and getattr(n.func, "id", "") == "len" for n in calls)


def _is_number(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def _unused_name(source: Source, *names: str) -> str:
    return next((name for name in names if name not in source.text), f"{names[0]}_2")


def mirrored_comparison(source: Source, node: Any) -> Found:
    match node:
        case ast.Compare(left, [op], [right]) if _is_pure(node):
            if new := (MIRRORS | {"==": "==", "!=": "!="}).get(OPERATORS[type(op)]):
                yield *source.swap(left, right), source.between(left, right, op, new)


def shifted_length_bound(source: Source, node: Any) -> Found:
    match node:
        case ast.Compare(ast.Call(ast.Name("len")) as left, [op], [ast.Constant(int(n)) as right]):
            shifts = {"<": ("<=", -1), "<=": ("<", 1), ">": (">=", 1), ">=": (">", -1)}
            if shift := shifts.get(OPERATORS[type(op)]):
                yield (
                    source.between(left, right, op, shift[0]),
                    source.replace(right, str(n + shift[1])),
                )


def unchained_comparison(source: Source, node: Any) -> Found:
    match node:
        case ast.Compare(_, [_, _], [ast.Name() as middle, _]):
            outer = source.parents[node]
            text = source.of(node).replace(f" {middle.id} ", f" {middle.id} and {middle.id} ", 1)
            yield source.replace(node, f"({text})" if isinstance(outer, ast.UnaryOp) else text)


def commuted_operands(source: Source, node: Any) -> Found:
    match node:
        case ast.BinOp(a, ast.Add() | ast.Mult(), b) if _is_number(a) != _is_number(b):
            if not isinstance(a, ast.BinOp) and not isinstance(b, ast.BinOp):
                yield source.swap(a, b)
        case ast.Call(ast.Name("min" | "max"), [a, b], []) if _is_pure(a) and _is_pure(b):
            yield source.swap(a, b)


def spelt_out_increment(source: Source, node: Any) -> Found:
    match node:
        case ast.AugAssign(target, op, value) if _is_pure(target) and type(op) in OPERATORS:
            if _is_number(value) or isinstance(op, ast.Sub):
                total = f"{source.of(target)} {OPERATORS[type(op)]} {source.operand(value)}"
                yield source.replace(node, f"{source.of(target)} = {total}")


def spelt_out_default(source: Source, node: Any) -> Found:
    match node:
        case ast.Call(ast.Name("range"), [stop]):
            yield source.replace(stop, f"0, {source.of(stop)}")
        case ast.Call(ast.Attribute(_, "get"), [key], []):
            yield source.replace(key, f"{source.of(key)}, None")
        case ast.Slice(None, ast.expr(), None):
            yield source.replace(node, f"0{source.of(node)}")
        case ast.List([], ast.Load()) | ast.Dict([]):
            yield source.replace(node, "list()" if isinstance(node, ast.List) else "dict()")


def flipped_conditional(source: Source, node: Any) -> Found:
    if isinstance(node, ast.IfExp) and not isinstance(node.orelse, ast.IfExp):
        yield (
            *source.swap(node.body, node.orelse),
            source.replace(node.test, source.negated(node.test)),
        )


def conditional_as_statement(source: Source, node: Any) -> Found:
    match node:
        case ast.Return(ast.IfExp(test, then, otherwise)):
            lines = (f"if {source.of(test)}:", f"    return {source.of(then)}")
            text = f"\n{source.indent(node)}".join([*lines, f"return {source.of(otherwise)}"])
            yield source.replace(node, text)


def de_morgan(source: Source, node: Any) -> Found:
    match node:
        case ast.If(ast.BoolOp(op, [a, b]) as test) if not isinstance(a, ast.BoolOp):
            if not isinstance(b, ast.BoolOp):
                joint = "or" if isinstance(op, ast.And) else "and"
                yield source.replace(test, f"not ({source.negated(a)} {joint} {source.negated(b)})")


def split_guard(source: Source, node: Any) -> Found:
    match node:
        case ast.If(ast.BoolOp(ast.Or(), [a, b]), [only]) if is_guard(node):
            guards = (f"if {source.of(test)}:\n{source.whole_lines(only)}" for test in (a, b))
            yield source.replace_lines(node, "".join(source.indent(node) + g for g in guards))


def named_condition(source: Source, node: Any) -> Found:
    if is_guard(node) and source.of(node).startswith("if "):
        refuses = isinstance(node.body[-1], ast.Raise)
        words = ("invalid", "refused", "rejected") if refuses else ("settled", "special", "applies")
        name = _unused_name(source, *words)
        text = f"{name} = {source.of(node.test)}\n{source.indent(node)}if {name}"
        yield Edit(source.start(node), source.end(node.test), text)


def named_result(source: Source, node: Any) -> Found:
    if isinstance(node, ast.Return) and not isinstance(node.value, ast.Name | ast.Constant | None):
        name = _unused_name(source, "result", "outcome", "answer")
        value = source.of(node).removeprefix("return").lstrip()
        yield source.replace(node, f"{name} = {value}\n{source.indent(node)}return {name}")


def renamed_variable(source: Source, node: Any) -> Found:
    if not isinstance(node, Function):
        return
    inside = list(ast.walk(node))
    if any(isinstance(n, ast.Global | ast.Nonlocal) for n in inside):
        return
    names = [n for n in inside if isinstance(n, ast.Name)]
    # Callers may name arguments, and positions inside f-strings can't be trusted.
    fixed = {n.arg for n in inside if isinstance(n, ast.arg)} | {"_"}
    strings = (part for n in inside if isinstance(n, ast.JoinedStr) for part in ast.walk(n))
    fixed |= {part.id for part in strings if isinstance(part, ast.Name)}
    for old in sorted({n.id for n in names if isinstance(n.ctx, ast.Store)} - fixed):
        new = _unused_name(source, seeded(old).choice(_RENAMINGS).format(old))
        yield tuple(source.replace(name, new) for name in names if name.id == old)


REWRITES: tuple[Finder, ...] = (
    mirrored_comparison,
    shifted_length_bound,
    unchained_comparison,
    commuted_operands,
    spelt_out_increment,
    spelt_out_default,
    flipped_conditional,
    conditional_as_statement,
    de_morgan,
    split_guard,
    named_condition,
    named_result,
    renamed_variable,
)


def trivial_changes(source: Source, node: Any) -> Found:
    """Imports, comments and blank lines only."""
    if isinstance(node, ast.Module):
        if not source.text.startswith("from __future__"):
            gap = "\n" if source.text.startswith(("import ", "from ")) else "\n\n\n"
            spare = (name for name in _SPARE_IMPORTS if name not in source.text)
            yield from (Edit(0, 0, f"import {name}{gap}") for name in spare)
    elif isinstance(node, Function | ast.For | ast.While | ast.Return):
        yield source.insert_line(node, _COMMENTS[node.lineno % len(_COMMENTS)])
        if not isinstance(node, Function) and source.block_of(node)[0] is not node:
            yield source.insert_line(node, "")
