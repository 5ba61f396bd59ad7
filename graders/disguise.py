"""One module that holds both the faulty and the mended statements, for both trees of a proof.

The two copies have the same text, lines and instructions. Which statements run hangs on two
constants that are drawn anew for every run, as is the order of the two versions.
"""

import ast
import random
from collections.abc import Iterable, Iterator
from typing import Any

from code_review_env.parsing import first_line, parse_quietly
from code_review_env.repositories.edits import Hunk, hunks, split_lines
from code_review_env.sandbox.runners import OUR_PYTHON, Interpreter

_LEFT, _RIGHT = (bytes([0xF5, side]) * 8 for side in (0xFE, 0xFD))
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BLOCKS = ("body", "orelse", "finalbody")
_POSITION = ("lineno", "end_lineno", "col_offset", "end_col_offset")


class Disguise:
    """Raises SyntaxError if the two versions can't stand in one module.

    `head` is the marshalled module whose place the copies take.
    """

    def __init__(
        self, path: str, faulty: str, mended: str, head: bytes, python: Interpreter = OUR_PYTHON
    ) -> None:
        faulty, mended = (text.removeprefix("\ufeff") for text in (faulty, mended))
        self._lines = split_lines(faulty), split_lines(mended)
        self._switches: list[Any] = []
        module = parse_quietly(faulty)
        module.body = self._merged_scope(module, parse_quietly(mended))
        for switch in self._switches:
            _put_on_one_line(switch)
        self._orders = [python.compile(module, path)]
        for switch in self._switches:
            switch.body, switch.orelse = switch.orelse, switch.body
        self._orders.append(python.compile(module, path))
        self._patches = [python.patch_between(head, order) for order in self._orders]
        del self._switches, self._lines

    def copy(self, faulty: bool, rng: random.Random) -> tuple[bytes, bytes]:
        """Marshalled code that behaves as that version, and the same as a patch of head."""
        mended_comes_first = rng.random() < 0.5
        draws = (rng.randbytes(len(_LEFT)) for _ in range(2))
        left, right = sorted(draws, reverse=faulty == mended_comes_first)
        module, patch = (
            forms[mended_comes_first].replace(_LEFT, left).replace(_RIGHT, right)
            for forms in (self._orders, self._patches)
        )
        return module, patch

    def _merged_scope(self, faulty: Any, mended: Any) -> list[ast.stmt]:
        """The preamble must stay first, so both versions get head's."""
        (preamble, ours), (_, theirs) = _split_preamble(faulty), _split_preamble(mended)
        return [*preamble, *self._merged(ours, theirs)]

    def _merged(self, faulty: list[ast.stmt], mended: list[ast.stmt]) -> Iterator[ast.stmt]:
        texts = [[_text(s, lines) for s in b] for b, lines in zip((faulty, mended), self._lines)]
        at = 0
        for old, new in hunks(*texts):
            yield from faulty[at : old.start]
            beside = faulty[min(old.start, len(faulty) - 1)] if faulty else mended[0]
            yield from self._paired(
                faulty[old.start : old.stop], mended[new.start : new.stop], beside
            )
            at = old.stop
        yield from faulty[at:]

    def _paired(
        self, faulty: list[ast.stmt], mended: list[ast.stmt], beside: ast.stmt
    ) -> Iterator[ast.stmt]:
        """Goes inside statements of one kind, so that no function keeps the code of one version."""
        kinds = ([_kind(statement) for statement in block] for block in (faulty, mended))
        end = Hunk(range(len(faulty), len(faulty)), range(len(mended), len(mended)))
        ours = theirs = 0
        for old, new in [*hunks(*kinds), end]:
            yield from map(self._merged_pair, faulty[ours : old.start], mended[theirs : new.start])
            if old or new:
                place = faulty[old.start] if old else beside
                yield self._switch(
                    faulty[old.start : old.stop], mended[new.start : new.stop], place
                )
            ours, theirs = old.stop, new.stop

    def _merged_pair(self, faulty: Any, mended: Any) -> ast.stmt:
        alike = _heading(faulty) == _heading(mended)
        if isinstance(faulty, _DEFINITIONS) and not _can_share_a_body(faulty, mended):
            for scope in (faulty, mended):  # so that neither has the code that head has
                preamble, rest = _split_preamble(scope)
                scope.body = [*preamble, self._switch([], [], faulty), *rest]
            alike = False
        elif isinstance(faulty, _DEFINITIONS):
            faulty.body = mended.body = self._merged_scope(faulty, mended)
        elif alike:
            for ours, theirs in zip(_blocks(faulty), _blocks(mended)):
                ours[:] = list(self._merged(ours, theirs))
        elif not any(_blocks(faulty)):
            for one, other in zip(_lambdas(faulty), _lambdas(mended)):
                choice = ast.copy_location(ast.IfExp(_test(), one.body, other.body), one)
                one.body = other.body = choice
                self._switches.append(choice)
        return faulty if alike else self._switch([faulty], [mended], faulty)

    def _switch(self, faulty: list[ast.stmt], mended: list[ast.stmt], beside: ast.stmt) -> ast.If:
        switch = ast.If(_test(), faulty or [ast.Pass()], mended or [ast.Pass()])
        self._switches.append(ast.copy_location(switch, beside))
        return switch


def _test() -> ast.expr:
    return ast.Compare(ast.Constant(_LEFT), [ast.Lt()], [ast.Constant(_RIGHT)])


def _text(statement: ast.stmt, lines: list[str]) -> str:
    first = first_line(statement)
    return f"{statement.col_offset} {''.join(lines[first - 1 : statement.end_lineno])}"


def _kind(statement: ast.stmt) -> str:
    return f"{type(statement).__name__} {getattr(statement, 'name', '')}"


def _split_preamble(scope: Any) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """What must come first, and the rest. `global` and `nonlocal` are moved to the first part."""
    declarations: list[ast.stmt] = []
    inner = (_blocks(node) for node in _own_nodes(scope.body) if _is_in_the_same_scope(node))
    for block in [scope.body, *(block for blocks in inner for block in blocks)]:
        for at, statement in enumerate(block):
            if isinstance(statement, ast.Global | ast.Nonlocal):
                declarations.append(statement)
                block[at] = ast.copy_location(ast.Pass(), statement)
    size = int(ast.get_docstring(scope, clean=False) is not None)
    size += sum(getattr(statement, "module", "") == "__future__" for statement in scope.body)
    return scope.body[:size] + declarations, scope.body[size:]


def _is_in_the_same_scope(node: ast.AST) -> bool:
    return isinstance(node, ast.stmt) and not isinstance(node, _DEFINITIONS)


def _blocks(statement: ast.AST) -> Iterator[list[ast.stmt]]:
    for part in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield from (getattr(part, name) for name in _BLOCKS if hasattr(part, name))


def _heading(node: Any) -> object:
    """All of a statement but its blocks."""
    if isinstance(node, list):
        return [_heading(item) for item in node]
    if isinstance(node, ast.stmt | ast.ExceptHandler | ast.match_case):
        return [_heading(value) for name, value in ast.iter_fields(node) if name not in _BLOCKS]
    return ast.dump(node) if isinstance(node, ast.AST) else node


def _lambdas(node: ast.AST) -> Iterator[ast.Lambda]:
    for child in ast.iter_child_nodes(node):
        yield from [child] if isinstance(child, ast.Lambda) else _lambdas(child)


def _can_share_a_body(*scopes: Any) -> bool:
    """A `yield`, a `global` or an assignment changes a whole scope, even if it never runs."""
    traits, bound, used = [], [], []
    for scope in scopes:
        own = list(_own_nodes(scope.body))
        declared = [node for node in own if isinstance(node, ast.Global | ast.Nonlocal)]
        yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own)
        traits.append((yields, {(type(node), name) for node in declared for name in node.names}))
        arguments = ast.walk(scope.args) if hasattr(scope, "args") else ()
        parameters = {node.arg for node in arguments if isinstance(node, ast.arg)}
        bound.append({*parameters, *map(_name_bound_by, own)})
        used.append({node.id for node in ast.walk(scope) if isinstance(node, ast.Name)})
    captured = (bound[0] - bound[1]) & used[1] | (bound[1] - bound[0]) & used[0]
    # In an outermost class, a name that was never assigned is still looked up in the module.
    is_harmless = isinstance(scopes[0], ast.ClassDef) and scopes[0].col_offset == 0
    return traits[0] == traits[1] and (is_harmless or not captured)


def _own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        yield node
        if not isinstance(node, (*_DEFINITIONS, ast.Lambda, ast.comprehension)):
            yield from _own_nodes(ast.iter_child_nodes(node))


def _name_bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return getattr(node, "name", None)


def _put_on_one_line(switch: ast.If | ast.IfExp) -> None:
    """So that no traceback's line or column says which version ran."""
    position = (switch.lineno, switch.lineno, 0, 0)
    for node in ast.walk(switch):
        if "lineno" in node._attributes:
            vars(node).update(zip(_POSITION, position))
