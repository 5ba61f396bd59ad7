"""One module that holds both the faulty and the mended statements, for both trees of a proof.

The two copies have the same text, lines and instructions. Which statements run hangs on two
constants that are drawn anew for every run, as is the order of the two versions.
"""

import ast
import marshal
import random
from collections.abc import Iterator
from copy import copy
from typing import Any

from code_review_env.parsing import compile_quietly, parse_quietly
from code_review_env.tasks.edits import hunks, split_lines

_LEFT, _RIGHT = (bytes([0xF5, side]) * 8 for side in (0xFE, 0xFD))
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_POSITION = ("lineno", "end_lineno", "col_offset", "end_col_offset")


class Disguise:
    """Raises SyntaxError if the two versions can't stand in one module."""

    def __init__(self, path: str, faulty: str, mended: str) -> None:
        self._lines = split_lines(faulty), split_lines(mended)
        self._switches: list[ast.If] = []
        module = parse_quietly(faulty)
        module.body = list(self._merged(module.body, parse_quietly(mended).body))
        for switch in self._switches:
            _put_on_one_line(switch)
        self._orders = [marshal.dumps(compile_quietly(module, path))]
        for switch in self._switches:
            switch.body, switch.orelse = switch.orelse, switch.body
        self._orders.append(marshal.dumps(compile_quietly(module, path)))
        del self._switches, self._lines

    def copy(self, faulty: bool, rng: random.Random) -> bytes:
        """Marshalled code that behaves as that version."""
        mended_comes_first = rng.random() < 0.5
        draws = (rng.randbytes(len(_LEFT)) for _ in range(2))
        left, right = sorted(draws, reverse=faulty == mended_comes_first)
        return self._orders[mended_comes_first].replace(_LEFT, left).replace(_RIGHT, right)

    def _merged(self, faulty: list[ast.stmt], mended: list[ast.stmt]) -> Iterator[ast.stmt]:
        texts = [[_text(s, lines) for s in b] for b, lines in zip((faulty, mended), self._lines)]
        at = 0
        for old, new in hunks(*texts):
            yield from faulty[at : old.start]
            ours, theirs = faulty[old.start : old.stop], mended[new.start : new.stop]
            if len(ours) == len(theirs) and all(map(_same_definition, ours, theirs)):
                yield from map(self._merged_definition, ours, theirs)
            else:
                beside = faulty[min(old.start, len(faulty) - 1)] if faulty else mended[0]
                yield self._switch(ours, theirs, beside)
            at = old.stop
        yield from faulty[at:]

    def _merged_definition(self, faulty: Any, mended: Any) -> ast.stmt:
        alike = _heading(faulty) == _heading(mended)
        faulty.body = mended.body = list(self._merged(faulty.body, mended.body))
        return faulty if alike else self._switch([faulty], [mended], faulty)

    def _switch(self, faulty: list[ast.stmt], mended: list[ast.stmt], beside: ast.stmt) -> ast.If:
        test = ast.Compare(ast.Constant(_LEFT), [ast.Lt()], [ast.Constant(_RIGHT)])
        switch = ast.If(test, faulty or [ast.Pass()], mended or [ast.Pass()])
        self._switches.append(ast.copy_location(switch, beside))
        return switch


def _text(statement: ast.stmt, lines: list[str]) -> str:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return f"{statement.col_offset} {''.join(lines[first - 1 : statement.end_lineno])}"


def _same_definition(one: Any, other: Any) -> bool:
    return isinstance(one, _DEFINITIONS) and type(one) is type(other) and one.name == other.name


def _heading(definition: Any) -> str:
    bare = copy(definition)
    bare.body = []
    return ast.dump(bare)


def _put_on_one_line(switch: ast.If) -> None:
    """So that no traceback's line or column says which version ran."""
    position = (switch.lineno, switch.lineno, 0, 0)
    for node in ast.walk(switch):
        if "lineno" in node._attributes:
            vars(node).update(zip(_POSITION, position))
