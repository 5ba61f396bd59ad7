"""A repository as `mine` sees it: where its code and tests are, and how they are run."""

import posixpath
import re
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cachetools import LRUCache, cached
from pydantic import BaseModel

from code_review_env.mining.history import Commit, History, Unusable, history_of
from code_review_env.mining.metadata import pytest_options, read_metadata
from code_review_env.mining.requirements import pin_requirements
from code_review_env.repositories.layout import is_source, is_test_code
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Result, Tests
from code_review_env.sandbox.warm import old_names

TREE_BYTES = 64 << 20
TREE_FILES = 10_000
TEST_CPU_SECONDS = 2.0

_SLOW_SECONDS = 0.5
_MOST_FATAL_TESTS = 8
_HAS_TESTS = re.compile(rb"(?m)^\s*(async )?def test|^class \w*Test|^class \w+\(.*Test")
_VERSION_IMPORT = re.compile(r"(?m)^\s*from ([\w.]*)\.(_*version_*) import")
_VERSION_SETTING = re.compile(r"""(?m)^(?:write_to|version[_-]file) *= *["']([\w/]+\.py)""")
_COMPILED = (".c", ".cc", ".cpp", ".pyx", ".rs", ".f90")


class Survey(BaseModel, frozen=True):
    """What the newest commit shows, which then serves for all."""

    requirements: tuple[str, ...]
    metadata: dict[str, str]
    slow_tests: tuple[str, ...] = ()


@dataclass(frozen=True)
class Project:
    name: str
    folder: Path
    seed: int
    survey: Survey

    @property
    def history(self) -> History:
        return history_of(self.folder)

    def tree(self, sha: str) -> Tree:
        tree = self.history.tree(sha)
        return tree.with_texts(_version_files(tree, [*self.survey.metadata.values(), "1.0.0"][0]))

    def workspace(self, tree: Tree, dropped: Collection[str] = ()) -> Workspace:
        setup = Setup(
            roots=_roots(tree),
            metadata=self.survey.metadata,
            options=pytest_options(tree),
            test_files=tuple(path for path in _test_files(tree) if path not in dropped),
            dropped=tuple(sorted({*self.survey.slow_tests, *dropped})),
            old_names=any(_uses_old_names(tree, path) for path in tree if path.endswith(".py")),
        )
        return Workspace(tree, setup, self.survey.requirements)


def survey(name: str, folder: Path, commits: Sequence[Commit]) -> Survey:
    """Raises Unusable."""
    sha, middle, oldest = (commits[n].sha for n in (-1, len(commits) // 2, 0))
    tree, *older = map(history_of(folder).tree, (sha, middle, oldest))
    if excess := too_large(tree):
        raise Unusable(f"It is too large: {excess}. Mine a smaller repository.")
    if not any(map(is_source, tree)):
        raise Unusable("It has no Python source. Only Python repositories can be mined.")
    if not _test_files(tree):
        raise Unusable(
            "It has no tests, and a defect is proved by a test. Add some that pytest can run, "
            "or use `generate`, which needs none."
        )
    metadata = read_metadata(tree)
    pins, left_out = pin_requirements([tree, *older], _top_modules(tree))
    found = Survey(requirements=tuple(pins), metadata={metadata.name or name: metadata.version})
    project = Project(name, folder, 0, found)
    workspace = project.workspace(project.tree(sha))
    result, fatal = run_suite(workspace)
    if not any(test.outcome == "passed" for test in result.tests.values()):
        raise Unusable(_why_no_test_passes(workspace, left_out))
    slow = {test.name for test in result.tests.values() if test.seconds > _SLOW_SECONDS}
    return found.model_copy(update={"slow_tests": tuple(sorted(slow | fatal))})


def run_suite(
    workspace: Workspace, overlay: Mapping[str, bytes] | None = None
) -> tuple[Result, set[str]]:
    """The whole suite, and the tests that had to be left out because the run ended in them."""
    tests, fatal = Tests(workspace.test_files, each_cpu_seconds=TEST_CPU_SECONDS), set[str]()
    while True:
        result = workspace.run_tests(replace(tests, dropped=fatal), overlay)
        ended_in = {test.name for test in result.failures if test.outcome == "unfinished"}
        if not ended_in:
            return result, fatal
        fatal |= ended_in
        if len(fatal) > _MOST_FATAL_TESTS or "CPU time" in (result.stopped or ""):
            return Result(False, result.output, result.stopped), fatal


def too_large(tree: Tree) -> str | None:
    if len(tree) > TREE_FILES:
        return f"it has over {TREE_FILES:,} files"
    room = TREE_BYTES
    is_over = any((room := room - len(tree[path])) < 0 for path in tree)
    return f"its files hold over {TREE_BYTES >> 20} MiB" if is_over else None


@cached(LRUCache(1 << 16), key=lambda tree, path: tree.ids[path], lock=threading.Lock())
def _uses_old_names(tree: Tree, path: str) -> bool:
    return old_names.are_used_in(tree[path])


def _test_files(tree: Tree) -> list[str]:
    def holds_tests(path: str) -> bool:
        name = posixpath.basename(path)
        is_helper = name in ("conftest.py", "__init__.py") or not is_test_code(path)
        is_data = re.search(r"/(\w*data|fixtures|examples?|samples?|\w*bench\w*)/|bench", path)
        return not is_helper and not is_data and bool(_HAS_TESTS.search(tree[path]))

    return sorted(filter(holds_tests, tree))


def _roots(tree: Tree) -> tuple[str, ...]:
    """The top folder, after any that holds packages without being one, as `src` does."""
    holders = {
        posixpath.dirname(posixpath.dirname(path))
        for path in tree
        if path.endswith("/__init__.py") and is_source(path)
    }
    named = {path.partition("/")[0] for path in tree if re.match(r"(src|lib)/.*\.py$", path)}
    roots = {
        folder
        for folder in holders | named
        if re.search(r"(^|/)(src|lib|source|python)$", folder, re.IGNORECASE)
        and f"{folder}/__init__.py" not in tree
    }
    return (*sorted(roots), "")


def _top_modules(tree: Tree) -> set[str]:
    prefixes = [f"{root}/" if root else "" for root in _roots(tree)]
    sources = [path for path in tree if is_source(path)]
    inner = (path.removeprefix(p) for path in sources for p in prefixes if path.startswith(p))
    return {path.partition("/")[0].removesuffix(".py").lower() for path in inner}


def _version_files(tree: Tree, version: str) -> dict[str, str]:
    """Those that a build would write."""
    paths = set(_VERSION_SETTING.findall(tree.text("pyproject.toml")))
    for path in (p for p in tree if p.endswith("/__init__.py") and is_source(p)):
        folder = posixpath.dirname(path)
        for package, module in _VERSION_IMPORT.findall(tree.text(path)):
            if package in ("", posixpath.basename(folder)):
                paths.add(f"{folder}/{module}.py")
    numbers = tuple(map(int, re.findall(r"\d+", version)[:3]))
    text = f'__version__ = version = "{version}"\n__version_tuple__ = version_tuple = {numbers}\n'
    missing = (p for p in paths if p not in tree and f"{p[:-3]}/__init__.py" not in tree)
    return {p: text for p in missing if f"{posixpath.dirname(p)}/__init__.py" in tree}


def _why_no_test_passes(workspace: Workspace, left_out: list[str]) -> str:
    result = workspace.run_tests(Tests(workspace.test_files[:3], quiet=False))
    errors = re.findall(r"(?m)^E +(\w.*)", result.output)
    said = f"pytest says: {(errors or result.output.strip().splitlines() or [result.stopped])[-1]}"[
        :300
    ]
    if not result.failed:
        return "Its tests take too long, or are all skipped. Mine a repository with quicker ones."
    if any(path.endswith(_COMPILED) for path in workspace.tree):
        return (
            "It needs a compiler, and no build is ever run. Only pure Python can be mined, or "
            f"code with a fallback in Python. {said}"
        )
    if left_out := [name for name in left_out if name.lower().replace("-", "_") in said.lower()]:
        return (
            f"Its tests need {', '.join(left_out)}, with no wheel that this machine can get, and "
            f"no compiler or build is ever run. Check the package index, or publish a wheel. {said}"
        )
    return (
        "None of its tests pass without a network, a subprocess or an undeclared dependency. "
        f"Declare what they import in pyproject.toml. {said}"
    )
