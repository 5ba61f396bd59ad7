"""A tree with its set-up and dependencies, in which code and tests can be run."""

import ast
import marshal
import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Literal

from cachetools import LRUCache, cached

from code_review_env.parsing import compile_file_quietly, parse_quietly
from code_review_env.sandbox.repository import (
    REPOSITORY_SANDBOX,
    Checkout,
    Limits,
    Opening,
    Result,
    Run,
    Tests,
)
from code_review_env.tasks import dependencies
from code_review_env.tasks.pull_requests import PullRequestTask, Setup
from code_review_env.tasks.snapshots import Tree

CODE_LIMITS = Limits(cpu_seconds=5, wall_seconds=10)
SUITE_LIMITS = Limits(cpu_seconds=120, wall_seconds=240, silent_seconds=12, record_bytes=32 << 20)
BESIDE = "# beside: "  # a first line that names the test file whose fixtures some code wants

_BYTECODE_BYTES = 128 << 20  # in memory
_CHECKOUT_BYTES = 1 << 30  # on disk
_DEFINES_TESTS = re.compile(r"^[ \t]*(?:async )?def test(_|\w*\(self)", re.MULTILINE)
_RUNS_ITS_TESTS = re.compile(r"^unittest\.main\(", re.MULTILINE)  # which would end pytest
_TAKES_ARGUMENTS = re.compile(r"def test\w*\((?!(self)?\))")
_IMPLICIT_SET_UP = re.compile(
    rb"autouse|usefixtures|pytest_(runtest|plugins|configure|sessionstart|generate|collect|pycoll)"
    rb"|python_(classes|functions)"
)
_SETTINGS_FILES = ("conftest.py", "pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", ".cfg")
_NOT_CODE = (SyntaxError, ValueError, RecursionError, MemoryError)
_PRELOADED = {*sys.stdlib_module_names, "pytest"}
_NEVER_IMPORTED = re.compile(r"(docs?|examples?|bench\w*)/")


class Workspace:
    def __init__(self, tree: Tree, setup: Setup, requirements: Sequence[str]) -> None:
        self.tree, self.setup = tree, setup
        files = dict(tree)
        modules = (p for p in files if p.endswith(".py") and not _NEVER_IMPORTED.match(p))
        compiled = {p: code for p in modules if (code := _bytecode(tree.ids[p], p, files[p]))}
        self.size: int = sum(len(data) + 4096 for data in (*files.values(), *compiled.values()))
        settings = (text for path, text in files.items() if path.endswith(_SETTINGS_FILES))
        # What pytest does for every test, asked or not.
        self._has_implicit_set_up = any(map(_IMPLICIT_SET_UP.search, settings))
        self._module_names = {part for path in compiled for part in path[:-3].split("/")}
        installed = dependencies.installed(requirements)
        self._checkout = Checkout(
            REPOSITORY_SANDBOX.root,
            files,
            compiled,
            setup.roots,
            installed,
            setup.metadata,
            setup.old_names,
        )

    @property
    def exists(self) -> bool:
        """Whoever cleans the temporary folder may take it from under a long-lived server."""
        return self._checkout.bytecode.exists()

    def run(self, run: Run) -> Result:
        return REPOSITORY_SANDBOX.run(self._checkout, run)

    def code_run(self, code: str, quiet: bool = False) -> Run:
        """Code that defines tests runs under pytest, and other code as a script."""
        code = code.removeprefix("\ufeff")
        opening = Opening("\n".join(dict.fromkeys(self._first_imports(code))))
        if not _DEFINES_TESTS.search(code) or _RUNS_ITS_TESTS.search(code):
            return Run(CODE_LIMITS, code, opening=opening if opening.imports else None)
        tests = Tests([self._neighbour(code)], options=self.setup.options, quiet=quiet)
        return Run(CODE_LIMITS, code, tests, opening=opening)

    def can_skip_pytest(self, code: str) -> bool:
        """Whether pytest would seem to set nothing up for its tests."""
        takes_fixtures = _TAKES_ARGUMENTS.search(code) and "parametrize" not in code
        is_set_up = self._has_implicit_set_up or _IMPLICIT_SET_UP.search(
            code.encode(errors="replace")
        )
        return not (takes_fixtures or is_set_up)

    def run_tests(
        self, tests: Tests, overlay: Mapping[str, bytes] | None = None, among: Sequence[str] = ()
    ) -> Result:
        """`among` are test files to collect once, for all the runs that name them."""
        dropped = {*tests.dropped, *self.setup.dropped}
        tests = replace(tests, dropped=dropped, options=self.setup.options)
        opening = Opening(files=tuple(among)) if among else None
        return self.run(Run(SUITE_LIMITS, tests=tests, overlay=overlay or {}, opening=opening))

    @property
    def test_files(self) -> list[str]:
        return [path for path in self.setup.test_files if path in self.tree]

    def _first_imports(self, code: str) -> Iterator[str]:
        """Of modules alone, so that code which takes other names from them has the same."""
        try:
            statements = parse_quietly(code).body
        except _NOT_CODE:
            return
        for statement in statements:
            if isinstance(statement, ast.Import):
                names = [alias.name for alias in statement.names]
                yield from (f"import {name}" for name in names if not self._is_preloaded(name))
            elif isinstance(statement, ast.ImportFrom):
                module = "." * statement.level + (statement.module or "")
                if not self._is_preloaded(module):
                    inner = self._module_names & {alias.name for alias in statement.names}
                    yield f"from {module} import {', '.join(['__name__', *sorted(inner)])}"
            elif not (
                isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            ):
                return

    def _is_preloaded(self, module: str) -> bool:
        return module.partition(".")[0] in _PRELOADED

    def _neighbour(self, code: str) -> str:
        named = code.partition("\n")[0].removeprefix(BESIDE).strip()
        if named.endswith(".py") and named in self.tree:
            return named

        def fitness(path: str) -> tuple[bool, int, str]:
            folders = PurePosixPath(path).parents
            has_fixtures = any(str(folder / "conftest.py") in self.tree for folder in folders)
            return not has_fixtures, len(folders), path

        modules = self.test_files or [path for path in self.tree if path.endswith(".py")]
        return min(modules, key=fitness, default="absent.py")  # a history may begin with no code


def workspace_of(task: PullRequestTask, version: Literal["base", "head"]) -> Workspace:
    """Shared by every episode that plays this tree."""
    edits = tuple(defect.edits for defect in task.defects) if version == "head" else ()
    key = (task.mended if version == "head" else task.base, edits, task.setup, task.requirements)
    with _finding:
        workspace = _workspaces.get(key)
    if workspace is None or not workspace.exists:
        workspace = Workspace(task.tree(version), task.read_setup(), task.requirements)
        with _finding:
            _workspaces[key] = workspace
    return workspace


def bytecode(path: str, source: bytes) -> bytes:
    """Empty for a file that doesn't compile, whose error the child then finds for itself."""
    try:
        return marshal.dumps(compile_file_quietly(source, path))
    except _NOT_CODE:
        return b""


def bytecode_in(tree: Tree, path: str) -> bytes:
    return _bytecode(tree.ids[path], path, tree[path])


@cached(LRUCache(_BYTECODE_BYTES, len), key=lambda id_, path, _: (id_, path), lock=threading.Lock())
def _bytecode(id_: str, path: str, source: bytes) -> bytes:
    return bytecode(path, source)


_workspaces: LRUCache[object, Workspace] = LRUCache(_CHECKOUT_BYTES, lambda space: space.size)
_finding = threading.Lock()
