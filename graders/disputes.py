"""Whether a reproducer that is paid for no defect suggests that the labels lack one."""

import ast
import re
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace

from cachetools import LRUCache, cached

from code_review_env.graders.budget import Errand
from code_review_env.graders.proof import RUNS
from code_review_env.graders.syntax import parse_or_none
from code_review_env.parsing import first_line, parse_quietly
from code_review_env.repositories.edits import hunks, split_lines
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.renames import renames
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace, bytecode_in
from code_review_env.sandbox.runners import Interpreter, Result

_Function = ast.FunctionDef | ast.AsyncFunctionDef

_MARK = "<a changed line was reached>"
_TRIPWIRE = f"__import__('os').write(2, b'{_MARK}') and __import__('os')._exit(97)"
_NEVER_BEGAN = re.compile(
    r"(?m)^(E +)?(ImportError|ModuleNotFoundError|SyntaxError|IndentationError|TabError)\b"
    r"|^E +fixture '.*' not found"
)


class Doubt:
    """One reproducer against the mended tree. `workspace` may be of any sibling's head."""

    def __init__(self, workspace: Workspace, base: Tree, mended: Tree, reproducer: str) -> None:
        self.is_a_dispute = False
        self._workspace, self._trees, self._code = workspace, (base, mended), reproducer

    def testing(self) -> Errand:
        workspace, (base, mended) = self._workspace, self._trees
        python, others = workspace.interpreter, mended.differences(workspace.tree)
        overlay = {path: bytecode_in(mended, path, python) for path in others}
        run = replace(workspace.code_run(self._code), overlay=overlay)
        first = yield workspace, run
        if not first.failed or _never_began(first):
            return
        wired, constants = _with_tripwires(base, mended, workspace.setup.roots, python)
        tripped = yield workspace, replace(run, overlay={**overlay, **wired}, opening=None)
        is_reached = _MARK in tripped.output or not constants.isdisjoint(
            re.findall(r"\w+", self._code)
        )
        # In a subprocess, the mark may be lost. Then it shows only in what else the run says.
        if not is_reached and (tripped.output == first.output or not workspace.runner.needs):
            return
        for _ in range(RUNS - 1):
            again = yield workspace, run
            if not again.failed or not (is_reached or again.output == first.output):
                return
        self.is_a_dispute = True


def _never_began(result: Result) -> bool:
    return bool(_NEVER_BEGAN.search(result.output[-4000:]))


@cached(
    LRUCache(64), key=lambda base, mended, *rest: (base.id, mended.id, *rest), lock=threading.Lock()
)
def _with_tripwires(
    base: Tree, mended: Tree, roots: tuple[str, ...], python: Interpreter
) -> tuple[Mapping[str, bytes], frozenset[str]]:
    """Modules that end the run at any changed line, and the constants that were changed.

    An import runs every `def`, which shows nothing. So only lines within functions count, and a
    changed constant counts where it is used.
    """
    is_source, wired, constants = Layout(mended, roots).is_source, {}, set[str]()
    for path, numbers in _changed(base, mended).items():
        if not (
            is_source(path) and (module := parse_or_none(mended.text(path).removeprefix("\ufeff")))
        ):
            continue
        constants |= (own := set(_constants(module, set(numbers))))
        for function in [node for node in ast.walk(module) if isinstance(node, _Function)]:
            _wire(function, set(numbers), own)
        wired[path] = python.compile(ast.fix_missing_locations(module), path)
    return wired, frozenset(constants)


def _changed(base: Tree, mended: Tree) -> dict[str, list[int]]:
    """Where lines were only cut, those on either side of the gap stand for them."""
    found: dict[str, list[int]] = {}
    was = renames(base, mended)
    for path in (p for p in base.differences(mended) if p in mended and p.endswith(".py")):
        sides = split_lines(base.text(was.get(path, path))), split_lines(mended.text(path))
        spans = (new or range(new.start - 1, new.start + 1) for _, new in hunks(*sides))
        found[path] = [row + 1 for span in spans for row in span]
    return found


def _constants(holder: ast.Module | ast.ClassDef, changed: set[int]) -> Iterator[str]:
    for node in holder.body:
        if isinstance(node, ast.ClassDef):
            yield from _constants(node, changed)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not changed.isdisjoint(
            _own_lines(node)
        ):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from (target.id for target in targets if isinstance(target, ast.Name))


def _wire(function: _Function, changed: set[int], constants: set[str]) -> None:
    used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(function)}
    if used & constants or not changed.isdisjoint(_own_lines(function)):
        function.body.insert(ast.get_docstring(function) is not None, _tripwire(function))
        return
    for node in list(ast.walk(function)):
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, field, None), list):
                hit = (s for s in block if not changed.isdisjoint(_own_lines(s)))
                if first := next(hit, None):
                    block.insert(block.index(first), _tripwire(first))


def _own_lines(statement: ast.stmt) -> range:
    """Without those of the block that it opens."""
    body = getattr(statement, "body", None)
    stop = body[0].lineno if body else (statement.end_lineno or 0) + 1
    return range(first := first_line(statement), max(stop, first + 1))


def _tripwire(at: ast.stmt) -> ast.stmt:
    (statement,) = parse_quietly(_TRIPWIRE).body
    for node in ast.walk(statement):
        ast.copy_location(node, at)
    return statement
