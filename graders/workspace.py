"""A tree with its set-up and dependencies, in which code and tests can be run."""

import marshal
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Literal

from cachetools import LRUCache, cached

from code_review_env.parsing import compile_file_quietly
from code_review_env.sandbox.repository import (
    REPOSITORY_SANDBOX,
    Checkout,
    Limits,
    Result,
    Run,
    Tests,
)
from code_review_env.tasks import dependencies
from code_review_env.tasks.pull_requests import PullRequestTask, Setup
from code_review_env.tasks.snapshots import Tree

CODE_LIMITS = Limits(cpu_seconds=5, wall_seconds=10)
SUITE_LIMITS = Limits(cpu_seconds=120, wall_seconds=240, silent_seconds=12)
BESIDE = "# beside: "  # a first line that names the test file whose fixtures some code wants

_BYTECODE_BYTES = 128 << 20  # in memory
_CHECKOUT_BYTES = 1 << 30  # on disk
_DEFINES_TESTS = re.compile(r"^[ \t]*(?:async )?def test(_|\w*\(self)", re.MULTILINE)
_RUNS_ITS_TESTS = re.compile(r"^unittest\.main\(", re.MULTILINE)  # which would end pytest
_TEST = re.compile(r"(?m)^.*\bdef test.*")
_PLAIN_TEST = re.compile(r"def test\w*\(\)( -> None)?:.*")
_NEEDS_PYTEST = re.compile(
    r"(?m)^@.*\ndef test|\b(mark|pytestmark|fixture|yield|setup\w*|teardown\w*|Test\w*|__test__)\b"
)
_IMPLICIT_SET_UP = re.compile(rb"autouse|pytest_(runtest|plugins|configure|sessionstart)")
_NEVER_IMPORTED = re.compile(r"(docs?|examples?|bench\w*)/")


class Workspace:
    def __init__(self, tree: Tree, setup: Setup, requirements: Sequence[str]) -> None:
        self.tree, self.setup = tree, setup
        files = dict(tree)
        modules = (p for p in files if p.endswith(".py") and not _NEVER_IMPORTED.match(p))
        compiled = {p: code for p in modules if (code := _bytecode(tree.ids[p], p, files[p]))}
        self.size: int = sum(len(data) + 4096 for data in (*files.values(), *compiled.values()))
        conftests = (text for path, text in files.items() if path.endswith("conftest.py"))
        # What pytest does for every test, asked or not.
        self._has_implicit_set_up = any(map(_IMPLICIT_SET_UP.search, conftests))
        installed = dependencies.installed(requirements)
        self._checkout = Checkout(
            REPOSITORY_SANDBOX.root, files, compiled, setup.roots, installed, setup.metadata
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
        if not _DEFINES_TESTS.search(code) or _RUNS_ITS_TESTS.search(code):
            return Run(CODE_LIMITS, code)
        tests = Tests([self._neighbour(code)], options=self.setup.options, quiet=quiet)
        return Run(CODE_LIMITS, code, tests)

    def can_skip_pytest(self, code: str) -> bool:
        """Whether its tests are plain functions, for which pytest would set nothing up."""
        are_plain = all(map(_PLAIN_TEST.fullmatch, _TEST.findall(code)))
        return are_plain and not _NEEDS_PYTEST.search(code) and not self._has_implicit_set_up

    def run_tests(self, tests: Tests, overlay: Mapping[str, bytes] | None = None) -> Result:
        dropped = {*tests.dropped, *self.setup.dropped}
        tests = replace(tests, dropped=dropped, options=self.setup.options)
        return self.run(Run(SUITE_LIMITS, tests=tests, overlay=overlay or {}))

    @property
    def test_files(self) -> list[str]:
        return [path for path in self.setup.test_files if path in self.tree]

    def _neighbour(self, code: str) -> str:
        named = code.partition("\n")[0].removeprefix(BESIDE).strip()
        if named.endswith(".py") and named in self.tree:
            return named

        def fitness(path: str) -> tuple[bool, int, str]:
            folders = PurePosixPath(path).parents
            has_fixtures = any(str(folder / "conftest.py") in self.tree for folder in folders)
            return not has_fixtures, len(folders), path

        return min(self.test_files or [p for p in self.tree if p.endswith(".py")], key=fitness)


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
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return b""


@cached(LRUCache(_BYTECODE_BYTES, len), key=lambda id_, path, _: (id_, path), lock=threading.Lock())
def _bytecode(id_: str, path: str, source: bytes) -> bytes:
    return bytecode(path, source)


_workspaces: LRUCache[object, Workspace] = LRUCache(_CHECKOUT_BYTES, lambda space: space.size)
_finding = threading.Lock()
