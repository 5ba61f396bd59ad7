"""A repository as `mine` sees it: where its code and tests are, and how they are run."""

import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache, cached
from pydantic import BaseModel

from code_review_env.authoring.generator.source import digest
from code_review_env.mining import discovery
from code_review_env.mining.choosing import Runtime, generated_files, runtime_choices
from code_review_env.mining.history import Commit, History, history_of
from code_review_env.mining.metadata import pytest_options
from code_review_env.mining.reach import Reach
from code_review_env.mining.settings import RepositorySettings
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import WARM, best_plain_runner
from code_review_env.sandbox.warm import old_names

TREE_BYTES = 256 << 20
TREE_FILES = 20_000

_MOST_RUNTIMES = 3
# Each can name a plugin or a module that the runtime lacks, and then pytest doesn't start.
_LENIENT = ("-oaddopts=", "-orequired_plugins=", "-ominversion=0", "-ofilterwarnings=")


class Survey(BaseModel, frozen=True):
    """One set of packages for all commits, on our own Python."""

    requirements: tuple[str, ...]
    metadata: dict[str, str]
    slow_tests: tuple[str, ...] = ()


class Way(NamedTuple):
    """How a tree's tests are started."""

    choice: int = 0  # which of its runtimes
    is_lenient: bool = False  # without the settings that keep pytest from starting
    is_plain: bool = False


@dataclass(frozen=True)
class Project:
    """It makes workspaces once it has a runtime, which `on_runtimes` or a `survey` gives it."""

    name: str
    folder: Path
    seed: int
    survey: Survey | None = None
    settings: RepositorySettings = field(default_factory=RepositorySettings)
    reach: Reach = field(default_factory=Reach)
    way: Way = field(default_factory=Way)
    runtime: Runtime | None = None
    surveyed_on: int = 0  # the date of the commit whose tests were first seen to pass
    surveyed: Runtime | None = None  # on which they did

    def __post_init__(self) -> None:
        if found := self.survey:
            runtime = Runtime(requirements=found.requirements, metadata=found.metadata)
            object.__setattr__(self, "runtime", runtime)
            object.__setattr__(self, "reach", Reach(slow=frozenset(found.slow_tests)))

    @property
    def history(self) -> History:
        return history_of(self.folder)

    def on_runtimes(self, commit: Commit) -> Iterator["Project"]:
        """On each runtime of that commit, the best first. Raises Unusable."""
        if self.runtime:
            yield self
            return
        tree = self.history.tree(commit.sha)
        for choice, runtime in enumerate(self._runtimes(tree, commit.date)):
            yield replace(self, runtime=runtime, way=self.way._replace(choice=choice))

    def _runtimes(self, tree: Tree, date: int) -> Iterator[Runtime]:
        tried = []
        for runtime in islice(
            runtime_choices(tree, date, self.name, self.settings), _MOST_RUNTIMES
        ):
            tried.append(runtime)
            yield runtime
        # The wheels of its own day may not work together, if a package then had only source.
        if self.surveyed_on > date:
            later = runtime_choices(tree, self.surveyed_on, self.name, self.settings)
            yield from (runtime for runtime in islice(later, 1) if runtime not in tried)

    def as_surveyed(self, commit: Commit) -> "Project":
        """On the one of that commit's runtimes that is most likely to work. Raises Unusable."""
        *_, project = islice(self.on_runtimes(commit), self.way.choice + 1)
        return project

    def leniently(self) -> "Project | None":
        """None if that is no different."""
        if self.way.is_lenient or not (self.runtime and self.runtime.python):
            return None
        return replace(self, way=self.way._replace(is_lenient=True))

    def plainly(self) -> "Project | None":
        """On the plain runner. None if it is there already, or has no pytest of its own."""
        if self.way.is_plain or not (self.runtime and self.runtime.python):
            return None
        return replace(self, way=self.way._replace(is_plain=True))

    def tree(self, sha: str) -> Tree:
        tree = self.history.tree(sha)
        return tree.with_texts(generated_files(tree, self.runtime)) if self.runtime else tree

    def layout(self, tree: Tree) -> Layout:
        return discovery.layout(tree, self.settings)

    def test_files(self, tree: Tree) -> Sequence[str]:
        return discovery.test_files(tree, self.settings)

    def workspace(
        self, tree: Tree, dropped: Collection[str] = (), files: Sequence[str] | None = None
    ) -> Workspace:
        assert (runtime := self.runtime) is not None
        runner = best_plain_runner() if self.way.is_plain else WARM
        how = self.setup(tree, dropped, files), runtime.requirements, runtime.python, runner
        # No agent's code runs while it is mined, so its trees may see each other.
        return Workspace(tree, *how, neighbourhood=digest(str(self.folder)) * (runner is WARM))

    def setup(
        self, tree: Tree, dropped: Collection[str] = (), files: Sequence[str] | None = None
    ) -> Setup:
        """With `files`, only those of its test files count, and only `dropped` is left out."""
        assert (runtime := self.runtime) is not None
        if files is None:
            files, dropped = self.test_files(tree), {*self.reach.slow, *dropped}
        options = () if runtime.python and not self.way.is_lenient else pytest_options(tree)
        modules = (path for path in tree if path.endswith(".py"))
        return Setup(
            roots=discovery.roots(tree, self.settings),
            metadata=runtime.metadata,
            options=(*_LENIENT * self.way.is_lenient, *options, *self.settings.pytest_args),
            test_files=tuple(path for path in files if path not in dropped),
            dropped=tuple(sorted(dropped)),
            old_names=not runtime.python and any(_uses_old_names(tree, p) for p in modules),
            entry_points=runtime.entry_points,
        )


def too_large(tree: Tree) -> str | None:
    if len(tree) > TREE_FILES:
        return f"it has over {TREE_FILES:,} files"
    room = TREE_BYTES
    for path, id_ in tree.ids.items():
        if id_ not in _sizes:
            _sizes[id_] = len(tree[path])
        if (room := room - _sizes[id_]) < 0:
            return f"its files hold over {TREE_BYTES >> 20} MiB"
    return None


_sizes: dict[str, int] = {}  # by a file's id, since nearly all are in every commit


@cached(LRUCache(1 << 16), key=lambda tree, path: tree.ids[path], lock=threading.Lock())
def _uses_old_names(tree: Tree, path: str) -> bool:
    return old_names.are_used_in(tree[path])
