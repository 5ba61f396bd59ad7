"""What a tree's code imports, and which modules are its own."""

import re
import threading
from typing import NamedTuple

from cachetools import LRUCache, cached

from code_review_env.repositories.layout import Layout
from code_review_env.repositories.snapshots import Tree

_IMPORT = re.compile(r"(?m)^([ \t]*)(?:import|from) (\w+(?:\.\w+)?)")
_IMPORT_OR_SKIP = re.compile(r"""importorskip\(\s*["'](\w+)""")
_MODULES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "factory-boy": "factory",
    "gitpython": "git",
    "pillow": "pil",
    "pyjwt": "jwt",
    "scikit-learn": "sklearn",
}


class Imports(NamedTuple):
    """In lower case."""

    by_source: frozenset[str]
    by_source_always: frozenset[str]  # at the top of a file, with no `try`
    by_tests: frozenset[str]
    by_tests_always: frozenset[str]


def imports_of(layout: Layout) -> Imports:
    source = [_imports(layout.tree, path) for path in layout.modules if layout.is_source(path)]
    tests = [_imports(layout.tree, path) for path in layout.modules if layout.is_test_code(path)]
    return Imports(
        frozenset().union(*(every for every, _ in source)),
        frozenset().union(*(always for _, always in source)),
        frozenset().union(*(every for every, _ in tests)),
        frozenset().union(*(always for _, always in tests)),
    )


def likely_modules(package: str) -> set[str]:
    bare = re.sub(r"^(python-|pytest-|py)|-(python|py|binary)$", "", package)
    return {module.replace("-", "_") for module in (_MODULES.get(package, package), package, bare)}


def own_modules(layout: Layout) -> dict[str, str]:
    """The path of each source file, by the path that it would have in a wheel."""
    roots = [f"{root}/" if root else "" for root in layout.roots]
    return {
        path.removeprefix(next(root for root in roots if path.startswith(root))): path
        for path in filter(layout.is_source, layout.modules)
    }


@cached(LRUCache(1 << 15), key=lambda tree, path: tree.ids[path], lock=threading.Lock())
def _imports(tree: Tree, path: str) -> tuple[frozenset[str], frozenset[str]]:
    text = tree.text(path)
    found = _IMPORT.findall(text)

    def modules(dotted: list[str]) -> frozenset[str]:
        # `ruamel.yaml` comes from ruamel-yaml, and `dateutil.tz` from python-dateutil.
        names = {name.lower() for name in dotted}
        return frozenset(m for name in names for m in (name.replace(".", "_"), name.split(".")[0]))

    every = modules([name for _, name in found] + _IMPORT_OR_SKIP.findall(text))
    return every, modules([name for indent, name in found if not indent])
