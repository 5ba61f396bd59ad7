"""What points at a slip in a repository's file, without running or understanding it."""

import ast
import json
import re
import subprocess
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ruff import find_ruff_bin

from code_review_env.parsing import parse_quietly

# Undefined and unused names, and code that sets a thing against itself or can't be meant.
_RULES = "F,ARG,B002,B006,B007,B012,B015,B018,B020,PLE,PLR0124,PLR0133,PLW0127,SIM114,RUF034"
_COMMAND = f"check --isolated --ignore-noqa --exit-zero --output-format=json --select={_RULES} -"
_LINE_NUMBER = re.compile(r" from line \d+")


class Remark(NamedTuple):
    code: str
    message: str
    line: int

    @property
    def name(self) -> str:
        """The one that the message quotes first."""
        return self.message.partition("`")[2].partition("`")[0]


@lru_cache(maxsize=64)
def remarks(text: str) -> tuple[Remark, ...]:
    command = [find_ruff_bin(), *_COMMAND.split()]
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    return tuple(
        Remark(row["code"] or "", _LINE_NUMBER.sub("", row["message"]), row["location"]["row"])
        for row in json.loads(done.stdout)
    )


def new_remarks(old: str, new: str) -> list[Remark]:
    """Those of the new text that it has more often than the old one."""
    known = Counter(remark[:2] for remark in remarks(old))
    more = Counter(remark[:2] for remark in remarks(new)) - known
    return [remark for remark in remarks(new) if remark[:2] in more]


@lru_cache(maxsize=8)
def oddities(text: str) -> tuple[int, ...]:
    """The lines with code that no person writes, and that Ruff lets pass."""
    try:
        nodes = list(ast.walk(parse_quietly(text.removeprefix("\ufeff"))))
    except SyntaxError:
        return ()
    return tuple(getattr(node, "lineno", 0) for node in nodes if _is_odd(node))


def _is_odd(node: ast.AST) -> bool:
    match node:
        case ast.Compare(
            ast.Call(ast.Name("len" | "abs")), [ast.Lt() | ast.GtE()], [ast.Constant(0)]
        ):
            return True
        case ast.Compare(ast.Call(ast.Name("len")), [ast.LtE()], [ast.Constant(0)]):
            return True
        case ast.BinOp(_, ast.Add() | ast.Sub() | ast.FloorDiv() | ast.Mod(), ast.Constant(0)):
            return True
        case ast.BinOp(_, ast.Mult() | ast.FloorDiv() | ast.Mod(), ast.Constant(int(0 | 1))):
            return True
        case ast.AugAssign(_, _, ast.Constant(0)) | ast.While(ast.Constant(False | 0)):
            return True
        case ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not())):
            return True
        case ast.If(_, body, orelse) if orelse:
            return _dumped(body) == _dumped(orelse)
    for field in ("body", "orelse"):
        block = getattr(node, field, None)
        for first, second in pairwise(block if isinstance(block, list) else ()):
            if isinstance(first, ast.Return | ast.Raise | ast.Continue | ast.Break):
                return True  # what follows can't be reached
            is_guard = isinstance(first, ast.If) and isinstance(second, ast.Return)
            if is_guard and _dumped(first.body) == _dumped([second]):
                return True
    # A loop that can never come round again.
    return (
        isinstance(node, ast.For)
        and isinstance(node.body[-1], ast.Return)
        and not any(isinstance(part, ast.Continue) for part in ast.walk(node))
    )


def _dumped(block: list[ast.stmt]) -> list[str]:
    return list(map(ast.dump, block))
