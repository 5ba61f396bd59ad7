"""The folders that a commit's code is imported from, and the files that hold its tests."""

import re
import threading
from fnmatch import fnmatchcase

from cachetools import LRUCache, cached

from code_review_env.mining.settings import RepositorySettings
from code_review_env.repositories.declared_layout import ignored_by_conftest
from code_review_env.repositories.layout import (
    BENCHMARKS,
    DEFAULT_TEST_NAMES,
    Layout,
    has_name,
    with_folders,
)
from code_review_env.repositories.snapshots import Tree

_HAS_TESTS = re.compile(rb"(?m)^\s*(async )?def test|^class \w*Test|^class \w+\(.*Test")
_BENCHMARK = re.compile(rf"/{BENCHMARKS}(/|\.py$)")
_DATA = re.compile(r"test.*/((\w+_|test)?data|fixtures|examples?|samples?)/")


def layout(tree: Tree, settings: RepositorySettings) -> Layout:
    return Layout(tree, settings.roots, settings.tests)


def roots(tree: Tree, settings: RepositorySettings) -> tuple[str, ...]:
    return layout(tree, settings).roots


def test_files(tree: Tree, settings: RepositorySettings) -> list[str]:
    """Those that pytest would collect. With no settings for it, also those of other runners."""
    found = layout(tree, settings)
    pytest = found.pytest
    conftests = (path for path in found.modules if has_name(path, ["conftest.py"]))
    ignored = [*pytest.ignored_globs, *(g for p in conftests for g in ignored_by_conftest(tree, p))]

    def is_reached(path: str) -> bool:
        for place in with_folders(path):
            if place in found.test_places:
                return True
            is_closed = place != path and has_name(place, pytest.norecursedirs)
            if is_closed or place in pytest.ignored or any(fnmatchcase(place, g) for g in ignored):
                return False
        return found.is_in_a_test_place(path)

    def holds_tests(path: str) -> bool:
        if has_name(path, ["conftest.py", "__init__.py"]) or not found.is_test_code(path):
            return False
        is_wanted = path in found.test_places or not _BENCHMARK.search(path)
        return is_wanted and (pytest.rename_tests or _has_tests(tree, path))

    reached = sorted(path for path in found.modules if holds_tests(path) and is_reached(path))
    names = pytest.python_files or DEFAULT_TEST_NAMES
    collected = [path for path in reached if has_name(path, names) or path in found.test_places]
    if pytest.exist and collected:
        return collected
    return [path for path in reached if path in found.test_places or not _DATA.search(path)]


@cached(LRUCache(1 << 16), key=lambda tree, path: tree.ids[path], lock=threading.Lock())
def _has_tests(tree: Tree, path: str) -> bool:
    return bool(_HAS_TESTS.search(tree[path]))
