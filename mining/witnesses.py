"""Finds where tests are written, and makes one stand alone as a reproducer."""

import ast
import re
import threading
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from code_review_env.authoring.generator.source import Function, Source
from code_review_env.mining.changes import Change, functions, lines_of, source_of
from code_review_env.repositories.edits import split_lines
from code_review_env.repositories.layout import is_test_code
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import BESIDE
from code_review_env.sandbox.runners import TestResult

WITNESS_CHARS = 30_000

# pytest finds these by itself.
_IMPLICIT = re.compile(r"pytestmark|pytest_\w+|(set|tear)_?(up|down)(_?module|_function)?|\*", re.I)
_MAKES_A_FIXTURE = re.compile(r"fixture(_[a-z]+)?$")  # a plugin's too, such as `fixture_plus`


class Definition(NamedTuple):
    """Where a test is written."""

    path: str
    name: str  # such as `TestTax.test_rounding`

    @property
    def as_collected(self) -> str:
        return f"{self.path}::{self.name.replace('.', '::')}"

    def node_in(self, tree: Tree) -> Function | None:
        return functions_in(source_of(tree.text(self.path))).get(self.name)

    def lines_in(self, tree: Tree) -> range | None:
        return _spans(tree, self.path).get(self.name) if self.path in tree else None

    def text_in(self, tree: Tree) -> str:
        lines = self.lines_in(tree)
        return "".join(_lines(tree, self.path)[lines.start - 1 : lines.stop - 1]) if lines else ""


@cached(LRUCache(4096), key=lambda tree, path: tree.ids[path], lock=threading.Lock())
def _spans(tree: Tree, path: str) -> dict[str, range]:
    """Kept by the file's id, since most test files are the same in many commits."""
    return {name: lines_of(node) for name, node in functions_in(source_of(tree.text(path))).items()}


@cached(LRUCache(64), key=lambda tree, path: tree.ids[path], lock=threading.Lock())
def _lines(tree: Tree, path: str) -> list[str]:
    return split_lines(tree.text(path))


@lru_cache(maxsize=8)
def functions_in(source: Source | None) -> dict[str, Function]:
    return dict(functions(source.tree)) if source else {}


def is_a_test(function: Function) -> bool:
    """A fixture may be named like one, and a test may name fixtures in its marks."""
    decorators = (ast.unparse(d).partition("(")[0] for d in function.decorator_list)
    return function.name.startswith("test") and not any(map(_MAKES_A_FIXTURE.search, decorators))


def collected_as(test: TestResult) -> Definition:
    path, _, name = test.name.partition("::")
    return Definition(path, name.replace("::", "."))


def definition_of(tree: Tree, test: TestResult) -> Definition | None:
    """None for a test that is made by code, or written outside the tests."""
    path, _, name = test.defined_in.partition("::")
    places = [Definition(path, name)] * is_test_code(path) + [collected_as(test)]
    return next((place for place in places if place.lines_in(tree)), None)


def new_tests(change: Change) -> Iterator[Definition]:
    """Those that the commit wrote or changed."""
    for path in filter(change.layout.is_test_code, change.base.differences(change.head)):
        source, before = source_of(change.head.text(path)), change.before(path)
        for name, node in functions(source.tree) if source else ():
            if is_a_test(node) and source and source.whole_lines(node) not in before:
                yield Definition(path, name)


def standing_alone(tree: Tree, test: Definition) -> str | None:
    """Its file, with no other test and nothing that it doesn't use."""
    source = source_of(tree.text(test.path))
    return witness_from(source.tree, test) if source else None


def witness_from(module: ast.Module, test: Definition) -> str | None:
    witness = f"{BESIDE}{test.path}\n{ast.unparse(cut_down(module, test))}\n"
    is_there = f"def {test.name.rpartition('.')[2]}(" in witness
    return witness if is_there and len(witness) <= WITNESS_CHARS else None


def cut_down(module: ast.Module, test: Definition) -> ast.Module:
    """To that test and what it uses. It shares its nodes with `module`."""
    owner, function = test.name.partition(".")[0], test.name.rpartition(".")[2]
    body = [kept for node in module.body for kept in _only_test(node, function)]
    used, pending = {owner}, set(body)
    while needed := {node for node in pending if is_needed(node, used)}:
        pending -= needed
        used.update(name for node in needed for name in mentioned_in(node))
    return ast.Module([_used_imports(node, used) for node in body if node not in pending], [])


def _only_test(node: Any, name: str) -> Iterator[ast.stmt]:
    if isinstance(node, ast.ClassDef):
        node = copy(node)
        node.body = [kept for n in node.body for kept in _only_test(n, name)] or [ast.Pass()]
    if isinstance(node, Function) and is_a_test(node) and node.name != name:
        return
    if not (isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)):
        yield node


def bound_by(node: ast.stmt) -> set[str]:
    match node:
        case ast.Import(names) | ast.ImportFrom(names=names):
            return {alias.asname or alias.name.partition(".")[0] for alias in names}
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return {name}
    return set()


def is_needed(node: ast.stmt, used: set[str]) -> bool:
    names = bound_by(node)
    decorators = "".join(map(ast.unparse, getattr(node, "decorator_list", ())))
    is_implicit = any(map(_IMPLICIT.fullmatch, names)) or re.search("autouse|name=", decorators)
    return bool(not names or names & used or is_implicit or _is_future(node))


def mentioned_in(node: ast.stmt) -> Iterator[str]:
    """Arguments and strings may name fixtures."""
    for part in ast.walk(node):
        match part:
            case ast.Name(name) | ast.arg(name) | ast.Constant(str(name)):
                yield name


def _used_imports(node: ast.stmt, used: set[str]) -> ast.stmt:
    """An older commit may lack the rest."""
    if not isinstance(node, ast.ImportFrom) or _is_future(node):
        return node
    names = [a for a in node.names if (n := a.asname or a.name) in used or _IMPLICIT.fullmatch(n)]
    return ast.ImportFrom(node.module, names, node.level)


def _is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"
