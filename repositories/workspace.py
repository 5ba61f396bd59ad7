"""A tree with its set-up and dependencies, in which code and tests can be run."""

import logging
import re
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from cachetools import LRUCache, cached

from code_review_env.errors import UserError
from code_review_env.repositories import runtimes
from code_review_env.repositories.openings import first_imports
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree
from code_review_env.sandbox import SandboxError
from code_review_env.sandbox.common.compiler import NOT_CODE
from code_review_env.sandbox.common.runs import LONGEST_RUN
from code_review_env.sandbox.common.seal import Seal
from code_review_env.sandbox.runners import (
    OUR_PYTHON,
    WARM,
    Checkout,
    Interpreter,
    Limits,
    Opening,
    Result,
    Run,
    Runner,
    Tests,
)

CODE_LIMITS = Limits(cpu_seconds=5, wall_seconds=10)
SUITE_LIMITS = LONGEST_RUN._replace(silent_seconds=12, record_bytes=32 << 20)
BESIDE = "# beside: "  # a first line that names the test file whose fixtures some code wants

_BYTECODE_BYTES = 128 << 20  # in memory
_DEFINES_TESTS = re.compile(r"^[ \t]*(?:async )?def test(_|\w*\(self)", re.MULTILINE)
_RUNS_ITS_TESTS = re.compile(r"^unittest\.main\(", re.MULTILINE)  # which would end pytest
_TAKES_ARGUMENTS = re.compile(r"def test\w*\((?!(self)?\))")
_IMPLICIT_SET_UP = re.compile(
    rb"autouse|usefixtures|pytest_(runtest|plugins|configure|sessionstart|generate|collect|pycoll)"
    rb"|python_(classes|functions)|-W ?error"
)
_SETTINGS_FILES = ("conftest.py", "pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", ".cfg")
_NEVER_IMPORTED = re.compile(r"(docs?|examples?|bench\w*)/")
_TEST_FILE = re.compile(r"tests?/(.*/)?test_[^/]*\.py$")
_MOST_COMPILED_TEST_FILES = 60  # of more, any one run needs only a few
_TRIES = 3

_log = logging.getLogger(__name__)


class _OnDisk(NamedTuple):
    checkout: Checkout
    dependencies: Seal

    @property
    def is_whole(self) -> bool:
        return self.checkout.seal.is_intact and self.dependencies.is_intact


class Workspace:
    """`python` is a version such as `3.9`. With none, code runs on ours, under our pytest.

    `edited` are the files that an agent wrote. They are compiled only within the sandbox.
    Workspaces of one `neighbourhood` may read each other, and so share the start of their pytest.
    Give none to a tree in which an agent's code runs.
    """

    def __init__(
        self,
        tree: Tree,
        setup: Setup,
        requirements: Sequence[str],
        python: str | None = None,
        runner: Runner = WARM,
        edited: Collection[str] = (),
        neighbourhood: str = "",
    ) -> None:
        self.edited, self._neighbourhood = frozenset(edited), neighbourhood
        self._uncompiled = self.edited | _seldom_run(tree, setup.test_files)
        self.tree, self.setup, self.requirements = tree, setup, requirements
        self.python, self.runner = python, runner
        with _as_a_fault_of_ours():
            self.interpreter = runtimes.interpreter(python)
        self._mending = threading.Lock()
        files = dict(tree)
        compiled = self._compiled(files)
        self.source_bytes = sum(map(len, files.values()))
        self.size: int = sum(len(data) + 4096 for data in (*files.values(), *compiled.values()))
        settings = (text for path, text in files.items() if path.endswith(_SETTINGS_FILES))
        # What pytest does for every test, asked or not.
        self._has_implicit_set_up = any(map(_IMPLICIT_SET_UP.search, settings))
        modules = (*compiled, *(path for path in self._uncompiled if path.endswith(".py")))
        self._module_names = {part for path in modules for part in path[:-3].split("/")}
        self._on_disk = self._written(files, compiled)

    @property
    def exists(self) -> bool:
        """Whoever cleans the temporary folder or the cache may take from a long-lived server."""
        return self._on_disk.is_whole

    def run(self, run: Run) -> Result:
        """A run counts only if its tree and dependencies were whole. If not, they are mended."""
        for _ in range(_TRIES):
            on_disk = self._on_disk
            try:
                result = self.runner.run(on_disk.checkout, run)
                if on_disk.is_whole:
                    return result
            except SandboxError:
                if on_disk.is_whole:
                    raise
            with self._mending:
                if self._on_disk is on_disk:
                    files = dict(self.tree)
                    self._on_disk = self._written(files, self._compiled(files))
        raise SandboxError("Files keep vanishing from the temporary folder or the cache.")

    def _compiled(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        wanted = (path for path in files if path not in self._uncompiled)
        modules = (p for p in wanted if p.endswith(".py") and not _NEVER_IMPORTED.match(p))
        return {p: code for p in modules if (code := bytecode_in(self.tree, p, self.interpreter))}

    def _written(self, files: Mapping[str, bytes], compiled: Mapping[str, bytes]) -> _OnDisk:
        setup = self.setup
        with _as_a_fault_of_ours():
            installed, seal = runtimes.install(self.python, self.requirements)
        python = self.interpreter if self.python else None
        try:
            how = setup.roots, installed, setup.metadata, setup.old_names, python
            (parent := WARM.root / self._neighbourhood).mkdir(exist_ok=True)
            more = setup.entry_points, bool(self._neighbourhood)
            return _OnDisk(Checkout(parent, files, compiled, *how, *more), seal)
        except OSError as error:
            raise SandboxError(
                f"The task's files can't be written to the temporary folder: {error.strerror}."
            ) from None

    def code_run(self, code: str, quiet: bool = False) -> Run:
        """Code that defines tests runs under pytest, and other code as a script."""
        code = code.removeprefix("\ufeff")
        opening = Opening(first_imports(code, self._module_names))
        if not _DEFINES_TESTS.search(code) or _RUNS_ITS_TESTS.search(code):
            return Run(CODE_LIMITS, code, opening=opening if opening.imports else None)
        tests = Tests([self._neighbour(code)], options=self.setup.options, quiet=quiet)
        return Run(CODE_LIMITS, code, tests, opening=opening)

    def run_once(self, code: str, quiet: bool = False) -> Result:
        """With no nursery, which pays off only over several runs."""
        return self.run(replace(self.code_run(code, quiet), opening=None))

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


def _seldom_run(tree: Tree, test_files: Sequence[str]) -> set[str]:
    """Test files that a run had better compile for itself. Some are megabytes of tables."""
    others = set(filter(_TEST_FILE.search, tree)).difference(test_files)
    return others.union(test_files) if len(test_files) > _MOST_COMPILED_TEST_FILES else others


def bytecode(path: str, source: bytes, python: Interpreter = OUR_PYTHON) -> bytes:
    """Empty for a file that doesn't compile, whose error the child then finds for itself."""
    try:
        return python.compile(source, path)
    except NOT_CODE:
        return b""


@cached(
    LRUCache(_BYTECODE_BYTES, len),
    key=lambda tree, path, python=OUR_PYTHON: (tree.ids[path], path, python.version),
    lock=threading.Lock(),
)
def bytecode_in(tree: Tree, path: str, python: Interpreter = OUR_PYTHON) -> bytes:
    return bytecode(path, tree[path], python)


@contextmanager
def _as_a_fault_of_ours() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        _log.error("%s", error)  # which may name a path or an index of the server's
        raise SandboxError("The task's runtime can't be installed. See the log.") from None
