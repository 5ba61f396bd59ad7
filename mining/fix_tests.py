"""The tests that came with a fix, cut down so that they can run on older commits too."""

import ast
import re
from collections.abc import Iterator, Sequence
from copy import copy, deepcopy
from typing import Any

from code_review_env.authoring.generator.source import Function
from code_review_env.mining.changes import Change, functions, lines_of, source_of
from code_review_env.mining.history import Commit
from code_review_env.mining.project import Project
from code_review_env.mining.witnesses import Definition, cut_down, new_tests, witness_from
from code_review_env.repositories.edits import hunks, split_lines
from code_review_env.repositories.snapshots import Tree

_CHECK = re.compile(r"assert|raises|warns")


def with_its_tests(project: Project, change: Change, neighbours: Sequence[Commit | None]) -> Change:
    """With those of the commit before or after it, if it has none and that changes no source."""
    for side, commit in zip(("base", "head"), neighbours):
        if not (commit and commit.parents) or any(tests_of(change)):
            continue
        if any(map(change.layout.is_source, paths := project.history.changed_paths(commit))):
            continue
        tree = project.history.tree(commit.sha if side == "head" else commit.parents[0])
        tests = [path for path in paths if change.layout.is_test_code(path)]
        own: Tree = getattr(change := copy(change), side)
        setattr(change, side, own.with_texts({path: tree.text(path) for path in tests}))
    return change


def tests_of(change: Change) -> Iterator[Definition]:
    """Those that it wrote or changed, or to whose table of cases it added."""
    yield from (own := list(new_tests(change)))
    for path in filter(change.layout.is_test_code, change.base.differences(change.head)):
        if not (source := source_of(change.head.text(path))):
            continue
        added = _added(change, path)
        tables = {name for n in source.tree.body if _has(n, added) for name in _assigned(n)}
        for name, node in functions(source.tree) if tables else ():
            uses = tables.intersection(getattr(part, "id", "") for part in ast.walk(node))
            if uses and node.name.startswith("test") and Definition(path, name) not in own:
                yield Definition(path, name)


def witnesses_of(change: Change) -> Iterator[str]:
    return filter(None, (witness_of(change, test) for test in tests_of(change)))


def witness_of(change: Change, test: Definition) -> str | None:
    """Without its older cases and checks, which may need what came after the bug."""
    source = source_of(change.head.text(test.path))
    assert source is not None  # since the test was found in it
    module = deepcopy(cut_down(source.tree, test))
    _narrow(module, test, _added(change, test.path))
    return witness_from(module, test)


def _narrow(module: ast.Module, test: Definition, added: set[int]) -> None:
    function = dict(functions(module))[test.name]
    body_is_old = not any(_has(statement, added) for statement in function.body)
    tables = [node for node in module.body if _assigned(node)] if body_is_old else []
    for holder in (*function.decorator_list * body_is_old, *tables):
        for table in (n for n in ast.walk(holder) if isinstance(n, ast.List | ast.Tuple)):
            if _is_a_table(table) and (new := [row for row in table.elts if _has(row, added)]):
                table.elts = new
                break
    if not body_is_old:
        _drop_old_checks(function, added)


def _is_a_table(node: ast.List | ast.Tuple) -> bool:
    """With one case on each line."""
    return len({row.lineno for row in node.elts}) == len(node.elts) > 1


def _drop_old_checks(function: Function, added: set[int]) -> None:
    # A helper that the new lines call in the same way is a check too, whatever its name.
    new = [statement for statement in function.body if _has(statement, added)]
    helpers = {_callee(new[-1])} - {""}

    def is_check(statement: ast.stmt) -> bool:
        callee = _callee(statement)
        return isinstance(statement, ast.Assert) or callee in helpers or bool(_CHECK.search(callee))

    until_the_last = function.body[: function.body.index(new[-1]) + 1]
    is_set_up = not any(map(is_check, new))  # then it is the old checks that now ask for more
    if not is_set_up:
        function.body = [s for s in until_the_last if s in new or not is_check(s)]


def _callee(statement: ast.stmt) -> str:
    match statement:
        case ast.Expr(ast.Call(callee)) | ast.With([ast.withitem(ast.Call(callee))]):
            return ast.unparse(callee)
    return ""


def _added(change: Change, path: str) -> set[int]:
    found = hunks(split_lines(change.before(path)), split_lines(change.head.text(path)))
    return {row + 1 for hunk in found for row in hunk.new}


def _has(node: Any, lines: set[int]) -> bool:
    return not lines.isdisjoint(lines_of(node))


def _assigned(node: ast.stmt) -> list[str]:
    match node:
        case ast.Assign([ast.Name(name)], ast.List() | ast.Tuple()):
            return [name]
    return []
