"""Which tests of a long suite one commit runs, and what becomes of the others.

A test that is left in the tree can be run by the agent. So one that wasn't tried, and that may
reach the change, is taken out of base and head alike: it could tell a faulty head from a sound one.
"""

import posixpath
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

from cachetools import LRUCache, cached

from code_review_env.mining.changes import Change, functions, lines_of, source_of
from code_review_env.mining.hiding import without_tests
from code_review_env.mining.project import Project
from code_review_env.mining.reach import Reach, rough
from code_review_env.mining.witnesses import Definition, is_a_test, new_tests
from code_review_env.repositories.snapshots import Tree

_BUDGET_SECONDS = 1.5  # for tests that aren't the commit's own
_LEAST_UNKNOWN_SECONDS, _MOST_UNKNOWN_SECONDS = 1 / 32, 1 / 8  # what such a test counts as
_MOST_FILES = 4  # beside the commit's own, since each must be imported and collected many times
_BYSTANDERS = 10  # tests that don't reach the change, so that some are left when others are hidden
_WORD = re.compile(r"[A-Za-z_]\w+")
_AFFIXES = re.compile(r"^_*(unit)?tests?_?|_tests?$|^_+")


class Selection(NamedTuple):
    change: Change  # with its trees cut down
    files: Sequence[str] | None = None  # None for the whole suite
    dropped: frozenset[str] = frozenset()
    chosen: frozenset[str] | None = None  # the tests of those files that are left


class _Test(NamedTuple):
    name: str
    definition: Definition
    rank: int
    seconds: float


# Ranks, from the first to be run.
_OWN, _REACHING, _MENTIONING, _UNKNOWN, _SLOW, _ELSEWHERE = range(6)


def selected(project: Project, change: Change, beside: Collection[str] = ()) -> Selection:
    """`beside` are test files that must stay."""
    if project.reach.is_quick:
        return Selection(change)
    all_files, in_diff = project.test_files(change.head), change.base.differences(change.head)
    chooser = _Chooser(project.reach, change, all_files)
    own = [path for path in all_files if path in in_diff or path in beside]
    chooser.choose(own)
    kept = {*own, *chooser.files, *filter(chooser.is_elsewhere, all_files)}
    removed = set(all_files) - with_their_helpers(change.head, all_files, kept)
    staying = [path for path in all_files if path not in removed and not chooser.is_elsewhere(path)]
    others = [t for path in {*staying, *chooser.files} for t in chooser.left_in(path)]
    cut = {t.definition for t in others if t.rank != _ELSEWHERE} - chooser.definitions
    cut = {test for test in cut if test.path not in removed}
    smaller = copy(change)
    in_base = [test._replace(path=change.old_path(test.path)) for test in cut]
    smaller.base, smaller.head = (
        tree.without(removed).with_texts(without_tests(tree, tests))
        for tree, tests in ((change.base, in_base), (change.head, cut))
    )
    files = sorted(chooser.files)
    dropped = (t.name for path in files for t in chooser.left_in(path))
    written_here = {test.as_collected for test in cut}
    return Selection(smaller, files, frozenset(dropped) - written_here, frozenset(chooser.chosen))


def with_only(tree: Tree, all_files: Sequence[str], kept: Collection[str]) -> Tree:
    """Without the other test files, which would only have to be compiled and written."""
    return tree.without(set(all_files) - with_their_helpers(tree, all_files, kept))


class _Chooser:
    def __init__(self, reach: Reach, change: Change, all_files: Sequence[str]) -> None:
        self._reach, self._change, self._all_files = reach, change, all_files
        self._own = set(new_tests(change))
        changed = list(_changed_functions(change))
        self._names = {_telling_name(function) for function in changed}
        self._is_known = all(map(reach.knows, changed))
        # A test of a function that few enter says more than one of a function that all do.
        self._closeness: Counter[str] = Counter()
        for entering in map(reach.entering, changed):
            self._closeness.update(
                dict.fromkeys(entering, 1 + len(reach.files) * 100 // (len(entering) or 1))
            )
        self._likeness = self._likenesses()
        self._tests: dict[str, list[_Test]] = {}
        self.chosen: set[str] = set()
        self.definitions: set[Definition] = set()
        self.files: set[str] = set()

    def choose(self, own: Sequence[str]) -> None:
        others = (p for p in self._all_files if p not in own and self._promise(p) > (0, 0))
        files = [*own, *sorted(others, key=self._promise, reverse=True)[:_MOST_FILES]]
        tests = [test for path in files for test in self._tests_in(path)]
        seconds, bystanders = _BUDGET_SECONDS, _BYSTANDERS
        for test in sorted(tests, key=lambda t: (t.rank, -self._closeness[t.name])):
            path = test.name.partition("::")[0]
            if test.rank == _ELSEWHERE:
                is_quick = test.seconds <= _LEAST_UNKNOWN_SECONDS
                if not (is_quick and path in self.files and (bystanders := bystanders - 1) >= 0):
                    continue
            elif test.rank != _OWN:
                if test.rank == _SLOW or test.seconds > seconds:
                    continue
                seconds -= test.seconds
            self.chosen.add(test.name)
            self.definitions.add(test.definition)
            self.files.add(path)

    def left_in(self, path: str) -> list[_Test]:
        return [test for test in self._tests_in(path) if test.name not in self.chosen]

    def is_elsewhere(self, path: str) -> bool:
        """Whether the file is known to have no test that reaches the change."""
        if not self._is_known or path not in self._reach.files:
            return False
        is_as_surveyed = self._reach.files[path] == self._change.head.ids[path]
        if not is_as_surveyed and self._names & _words(self._change.head, path):
            return False
        return not any(self._closeness[test.name] for test in self._reach.tests[path])

    def _promise(self, path: str) -> tuple[float, float]:
        if self.is_elsewhere(path):
            return 0, 0
        quick = (t for t in self._reach.tests.get(path, ()) if t.name not in self._reach.slow)
        return max((self._closeness[t.name] for t in quick), default=0), self._likeness[path]

    def _likenesses(self) -> dict[str, float]:
        """By their names and words alone. A word counts for more, the fewer files have it."""
        head, scores = self._change.head, defaultdict[str, float](float)
        for name in sorted(self._names):
            mentioning = [path for path in self._all_files if name in _words(head, path)]
            for path in mentioning:
                scores[path] += 1 / len(mentioning)
        modules = [_parts(source) for source in self._change.hunks]
        for path in self._all_files:
            parts = _parts(path)
            shared = (len({*parts} & {*m}) for m in modules if m and m[-1] in parts)
            scores[path] += max(shared, default=0)
        return scores

    def _tests_in(self, path: str) -> list[_Test]:
        if path not in self._tests:
            self._tests[path] = list(self._listed(path))
        return self._tests[path]

    def _listed(self, path: str) -> Iterator[_Test]:
        head, reach = self._change.head, self._reach
        written = dict(written_tests(head, path))
        is_as_surveyed = reach.files.get(path) == head.ids[path]

        def mentions(definition: Definition) -> bool:
            return not self._names.isdisjoint(_WORD.findall(written.get(definition, "")))

        unsurveyed = dict(written)
        for name, defined_in, seconds in reach.tests.get(path, ()):
            place, _, function = defined_in.partition("::")
            definition = Definition(path, name.partition("::")[2].replace("::", "."))
            if definition not in written:
                if Definition(place, function) == definition:
                    continue  # it was added later
                definition = Definition(place, function)
            unsurveyed.pop(definition, None)
            if definition in self._own:
                rank = _OWN
            elif self._closeness[name]:
                rank = _REACHING
            elif mentions(definition) and not (is_as_surveyed and self._is_known):
                rank = _MENTIONING
            else:
                rank = _ELSEWHERE if self._is_known else _UNKNOWN
            is_slow = name in reach.slow and rank not in (_OWN, _ELSEWHERE)
            yield _Test(name, definition, _SLOW if is_slow else rank, rough(seconds))
        seconds = min(
            _MOST_UNKNOWN_SECONDS, max(_LEAST_UNKNOWN_SECONDS, rough(reach.usual_seconds))
        )
        for test in unsurveyed:
            name = test.as_collected
            rank = _OWN if test in self._own else _MENTIONING if mentions(test) else _UNKNOWN
            yield _Test(name, test, _SLOW if name in reach.slow else rank, seconds)


def written_tests(tree: Tree, path: str) -> Iterator[tuple[Definition, str]]:
    """With their text."""
    source = source_of(tree.text(path))
    for name, node in functions(source.tree) if source else ():
        if source and is_a_test(node):
            lines = lines_of(node)
            yield Definition(path, name), "\n".join(source.lines[lines.start - 1 : lines.stop - 1])


def _changed_functions(change: Change) -> Iterator[str]:
    for path, found in change.hunks.items():
        changed = {n for _, new in found for n in range(new.start + bool(new), new.stop + 1)}
        source = source_of(change.head.text(path))
        for name, node in functions(source.tree) if source else ():
            if not changed.isdisjoint(lines_of(node)):
                yield f"{path}::{name}"


def _telling_name(function: str) -> str:
    """The name by which a test would call it: for a private method, that of its class."""
    parts = function.partition("::")[2].split(".")
    return next((part for part in reversed(parts) if not part.startswith("_")), parts[-1])


def _parts(path: str) -> list[str]:
    """Its folders and its name, so that `tests/test_tax.py` is like `shop/tax.py`."""
    parts = path.removesuffix(".py").removesuffix("/__init__").lower().split("/")
    return [word for part in parts if (word := _AFFIXES.sub("", part))]


def with_their_helpers(tree: Tree, all_files: Sequence[str], kept: Iterable[str]) -> set[str]:
    """And the test files that these, or any other module, may import."""
    by_module: dict[bytes, list[str]] = defaultdict(list)
    for path in all_files:
        by_module[posixpath.basename(path).removesuffix(".py").encode()].append(path)
    found = {*kept, *(path for path in all_files if path.endswith("/__init__.py"))}
    pending = [*found, *({path for path in tree if path.endswith(".py")} - set(all_files))]
    while pending:
        if (path := pending.pop()) in tree:
            named = {p for word in _test_modules(tree, path) for p in by_module.get(word, ())}
            pending += named - found
            found |= named
    return found


@cached(LRUCache(1 << 16), key=lambda tree, path: tree.ids[path], lock=threading.Lock())
def _test_modules(tree: Tree, path: str) -> frozenset[bytes]:
    """Words that may name one, in its imports and its list of plugins."""
    statements = re.findall(
        rb"(?m)^[ \t]*(?:(?:from \S+ )?import |pytest_plugins\b.*?= *)(?:[(\[][^)\]]*|.*)",
        tree[path],
    )
    return frozenset(re.findall(rb"\w+", b"\n".join(statements)))


@cached(LRUCache(4096), key=lambda tree, path: tree.ids[path], lock=threading.Lock())
def _words(tree: Tree, path: str) -> frozenset[str]:
    return frozenset(_WORD.findall(tree.text(path)))
