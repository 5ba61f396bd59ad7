"""Plants copies among a repair's tests: true ones, and ones with an assertion turned round.

The code under test shares a process with pytest, and could make every test seem to pass. Then
those that must fail pass too. A name or a place doesn't tell which copy is which.
"""

import ast
import random
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

from code_review_env.authoring.generator.source import Function
from code_review_env.mining.changes import lines_of, source_of
from code_review_env.mining.witnesses import Definition
from code_review_env.repositories.edits import LineEdit, edited
from code_review_env.repositories.snapshots import Tree

_ENDINGS = ("again", "also", "basic", "case", "edge", "extra", "more", "other", "plain", "simple")
_PAIRS = (
    "True False, In NotIn, Is IsNot, IsNone IsNotNone, IsInstance NotIsInstance, Regex NotRegex"
)
_OPPOSITES = {
    f"assert{a}": f"assert{b}"
    for pair in _PAIRS.split(", ")
    for a, b in (pair.split(), pair.split()[::-1])
} | {"assertNotEqual": "assertEqual"}


class Copy(NamedTuple):
    of: Definition
    ending: str  # of its name
    is_turned: bool


def with_copies(
    tree: Tree, wanted: Sequence[tuple[Definition, int]], rng: random.Random
) -> tuple[Tree, list[Copy]]:
    """Each test gets up to that many of either kind, in a drawn order."""
    copies, edits = [], []
    for test, most in wanted:
        node, source = test.node_in(tree), source_of(tree.text(test.path))
        if not (node and source and source.text.count(f"def {node.name}(")):
            continue
        versions = [node] * rng.randint(1, most)
        places = _turnable(node)
        versions += [_turned(node, rng.choice(places)) for _ in range(rng.randint(1, most))]
        free = [word for word in _ENDINGS if f"{node.name}_{word}" not in source.text]
        texts = []
        for version, word in zip(rng.sample(versions, len(versions)), rng.sample(free, len(free))):
            copies.append(Copy(test, f"_{word}", version is not node))
            (renamed := deepcopy(version)).name += f"_{word}"
            texts.append(_as_text(renamed, source.indent(node)))
        end = lines_of(node).stop - 1
        edits.append(LineEdit(test.path, end, end, "".join(texts)))
    return tree.with_texts(edited(tree, edits)), copies


def _as_text(function: Function, indent: str) -> str:
    """Its strings come out on one line each, so that indenting it changes none of them."""
    if isinstance(first := function.body[0], ast.Expr) and isinstance(first.value, ast.Constant):
        first.value = ast.Constant(" ".join(str(first.value.value).split()))
    text = ast.unparse(ast.fix_missing_locations(function))
    return "\n" + "".join(f"{indent}{line}\n" for line in text.split("\n"))


def _turnable(function: Function) -> Sequence[int | None]:
    """The numbers of its checks that have an opposite. With none, only None."""
    checks = enumerate(list(_checks(function.body)))
    return [place for place, (block, at) in checks if _opposite(deepcopy(block[at]))] or [None]


def _turned(function: Function, place: int | None) -> Function:
    """It fails wherever the function passes, whichever right fix it is run on."""
    version = deepcopy(function)
    if place is None:
        version.body.append(ast.Assert(ast.Constant(False)))
    else:
        block, at = list(_checks(version.body))[place]
        block[at : at + 1] = _opposite(block[at])
    return version


def _checks(block: list[ast.stmt]) -> Iterator[tuple[list[ast.stmt], int]]:
    """The places of statements that are always run, and outside any that catches an error."""
    for at, statement in enumerate(block):
        yield block, at
        if isinstance(statement, ast.With) and not _catches(statement):
            yield from _checks(statement.body)


def _catches(statement: ast.With) -> bool:
    names = ast.unparse(statement.items[0].context_expr).partition("(")[0].lower()
    return len(statement.items) > 1 or any(word in names for word in ("raises", "suppress"))


def _opposite(statement: ast.stmt) -> list[ast.stmt]:
    match statement:
        # Not `!=`, which an object that equals everything would fail as it should.
        case ast.Assert(ast.Compare(_, [ast.Eq()], [right]) as test):
            test.comparators = [_other_than(right)]
        case ast.Assert(test):
            statement.test = ast.UnaryOp(ast.Not(), test)
        case ast.Expr(ast.Call(ast.Attribute(_, "assertEqual"), [_, right, *_]) as call):
            call.args[1] = _other_than(right)
        case ast.Expr(ast.Call(ast.Attribute(_, name) as callee)) if name in _OPPOSITES:
            callee.attr = _OPPOSITES[name]
        case ast.With([item], body) if "raises" in ast.unparse(item).partition("(")[0].lower():
            return body
        case _:
            return []
    return [statement]


def _other_than(expected: ast.expr) -> ast.expr:
    match expected:
        case ast.Constant(bool(value)):
            return ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            return ast.Constant(value + 1 + abs(value))
        case ast.Constant(str(value)):
            return ast.Constant(f"{value}s")
        case ast.List(items) | ast.Tuple(items):
            return type(expected)([*items, deepcopy(items[-1]) if items else ast.Constant(0)])
    return ast.Tuple([expected, ast.Constant(None)])
