"""Which files of a Python repository are its source, and which its tests.

The functions go by a path alone. A `Layout` also knows what the tree's settings say.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from code_review_env.repositories.declared_layout import packaging, pytest_settings
from code_review_env.repositories.snapshots import Tree

BENCHMARKS = r"(\w+_)?bench(es|marks?|marking)?([-_]\w+)?"
DEFAULT_TEST_NAMES = ("test_*.py", "*_test.py")

_TEST_FOLDER = re.compile(r"(^|/)(_?tests?|unit_?tests?|\w+_tests)/|^testing/", re.IGNORECASE)
_TEST_NAME = re.compile(r"(^|/)(test_[^/]*|\w+_tests?|tests?|conftest)\.py$", re.IGNORECASE)
_SURELY_FOR_TESTS = re.compile(r"(^|/)(_?tests/|conftest\.py$)")
_VENDORED = re.compile(r"(^|/)_?vendor(ed)?/", re.IGNORECASE)
_ASIDE = re.compile(
    rf"^(docs?|examples?|samples?|demos?|{BENCHMARKS}|scripts?|tools?|ci|misc|build|\.[^/]+)/"
    r"|^fuzz(ing|ers?|tests?)?([-_]\w+)?/"
    rf"|^(setup|noxfile|tasks|fabfile|versioneer|run_?tests|{BENCHMARKS})\.py$"
    rf"|{_VENDORED.pattern}",
    re.IGNORECASE,
)
_USUAL_ROOT = re.compile(r"(^|/)(src|lib|source|python)$", re.IGNORECASE)
_BUILD_FILES = ("Cargo.toml", "CMakeLists.txt", "meson.build")
_MARKS_OF_A_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py", "requirements.txt")


def is_aside(path: str) -> bool:
    """Docs, examples, build scripts and other people's code."""
    return bool(_ASIDE.search(path))


def is_test_code(path: str) -> bool:
    """Tests, and the modules that help them."""
    return path.endswith(".py") and _looks_like_test_code(path) and not is_aside(path)


def is_source(path: str) -> bool:
    return path.endswith(".py") and not is_aside(path) and not is_test_code(path)


class Layout:
    """`roots` and `tests` are paths that someone has chosen. They win over what the tree says.

    A path that is asked about needn't be in the tree.
    """

    def __init__(self, tree: Tree, roots: Sequence[str] = (), tests: Sequence[str] = ()) -> None:
        self.tree, self.pytest = tree, pytest_settings(tree)
        self._chosen_roots, self._chosen_tests = _tidied(roots), _tidied(tests)
        self.modules = [path for path in tree if path.endswith(".py")]

    def is_aside(self, path: str) -> bool:
        if path.startswith(self._compiled_projects):
            return not _within(path, self._declared_roots - {""})
        if not is_aside(path) or _VENDORED.search(path):
            return is_aside(path)
        is_own = self._package_of(path) or _within(path, self._declared_roots)
        return not (is_own or self._is_declared_test_code(path))

    def is_test_code(self, path: str) -> bool:
        if not path.endswith(".py") or self.is_aside(path):
            return False
        if self._is_declared_test_code(path):
            return True
        if not (package := self._package_of(path)):
            return _looks_like_test_code(path)
        inner = path.removeprefix(package)
        # Its `test.py` or `test_client.py` may be for its users' tests, if its own lie elsewhere.
        if self.test_places and not self.is_in_a_test_place(path):
            return bool(_SURELY_FOR_TESTS.search(inner))
        return _looks_like_test_code(inner)

    def is_source(self, path: str) -> bool:
        return path.endswith(".py") and not self.is_aside(path) and not self.is_test_code(path)

    def is_in_a_test_place(self, path: str) -> bool:
        return not self.test_places or _within(path, self.test_places)

    @cached_property
    def test_places(self) -> frozenset[str]:
        """The files and folders in which pytest is told to look. With none, it looks everywhere."""
        globs = self._chosen_tests or self.pytest.testpaths
        there = {"", *self.modules, *self._folders}
        patterns = [_glob(glob) for glob in globs if glob not in there]
        matched = (path for pattern in patterns for path in there if pattern.fullmatch(f"{path}/"))
        return frozenset({*there.intersection(globs), *matched})

    @cached_property
    def roots(self) -> tuple[str, ...]:
        """The folders to import from: the innermost first, and the top folder last."""
        found = self._chosen_roots or {*self._declared_roots, *self._apparent_roots()}
        return (*sorted({*found} - {""}, key=lambda root: (-root.count("/"), root)), "")

    def _apparent_roots(self) -> set[str]:
        """Those that hold packages without being one, as `src` does."""
        packages = (p for p in self.modules if p.endswith("/__init__.py") and self.is_source(p))
        holders = {posixpath.dirname(posixpath.dirname(path)) for path in packages}
        holders |= self._folders & {"src", "lib"}
        holders = {folder for folder in holders if f"{folder}/__init__.py" not in self.tree}
        usual = set(filter(_USUAL_ROOT.search, holders))
        if usual or "" in holders or self._declared_roots:
            return usual
        return {h for h in holders if any(f"{h}/{n}" in self.tree for n in _MARKS_OF_A_PROJECT)}

    @cached_property
    def _compiled_projects(self) -> tuple[str, ...]:
        """Other projects in the tree, which can be imported only as their published wheels."""
        inner = (
            f"{folder}/" for folder in self._folders if f"{folder}/pyproject.toml" in self.tree
        )
        return tuple(f for f in inner if any(f + name in self.tree for name in _BUILD_FILES))

    @cached_property
    def _folders(self) -> set[str]:
        parents = {path.rpartition("/")[0] for path in self.modules} - {""}
        return {folder for parent in parents for folder in with_folders(parent)}

    @cached_property
    def _declared_roots(self) -> set[str]:
        declared = self._chosen_roots or (*packaging(self.tree).roots, *self.pytest.pythonpath)
        return self._folders.intersection(declared)

    @cached_property
    def _packages(self) -> set[str]:
        """The project's own, whatever they are called. One may be a single file."""
        names = [name for name in packaging(self.tree).packages if name not in ("test", "tests")]
        roots = ("", "src", *self._declared_roots)
        paths = {posixpath.join(root, name) for root in roots for name in names}
        found = self._folders & paths | {f"{p}.py" for p in paths if f"{p}.py" in self.tree}
        if found or any(map(is_source, self.modules)):
            return found
        tops = {folder for folder in self._folders if "/" not in folder}
        return {top for top in tops if f"{top}/__init__.py" in self.tree and is_aside(f"{top}/")}

    def _package_of(self, path: str) -> str:
        return next((place for place in with_folders(path) if place in self._packages), "")

    @cached_property
    def _test_names(self) -> list[str]:
        """Without such as `*.py`, which tell nothing."""
        return [n for n in self.pytest.python_files if not has_name("package/module.py", [n])]

    @cached_property
    def _places_for_tests_alone(self) -> set[str]:
        """Settings also name source, for its doctests or for the tests that lie among it."""
        code = {f for path in self._packages | self._declared_roots for f in with_folders(path)}
        return set(filter(self._holds_only_tests, self.test_places - code - {""}))

    def _holds_only_tests(self, place: str) -> bool:
        names = self._test_names or DEFAULT_TEST_NAMES
        if place in self.tree:
            return place in self._chosen_tests or has_name(place, names)
        held = {path for path in self.modules if path.startswith(f"{place}/")}
        if self._package_of(place) or not any(is_source(p) for p in self.modules if p not in held):
            return False
        named = sum(has_name(path, [*names, "__init__.py", "conftest.py"]) for path in held)
        return bool(self._chosen_tests) or 2 * named >= len(held)

    def _is_declared_test_code(self, path: str) -> bool:
        if _within(path, self._places_for_tests_alone):
            return True
        is_looked_at = _within(path, self.test_places - {""}) or (
            self.is_in_a_test_place(path) and not is_aside(path)
        )
        return is_looked_at and has_name(path, self._test_names or DEFAULT_TEST_NAMES)


def has_name(path: str, patterns: Iterable[str]) -> bool:
    """As pytest matches `python_files` and `norecursedirs`."""
    name = path.rpartition("/")[2]
    return any(
        fnmatchcase(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatchcase(name, pattern)
        for pattern in patterns
    )


def with_folders(path: str) -> Iterator[str]:
    """The path, and then each folder above it but the top one."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def _within(path: str, places: Collection[str]) -> bool:
    return "" in places or any(place in places for place in with_folders(path))


def _looks_like_test_code(path: str) -> bool:
    return bool(_TEST_FOLDER.search(path) or _TEST_NAME.search(path))


def _tidied(paths: Sequence[str]) -> frozenset[str]:
    return frozenset("" if (tidy := posixpath.normpath(path)) == "." else tidy for path in paths)


def _glob(pattern: str) -> re.Pattern[str]:
    """For a path with a slash at its end."""
    wild = {"**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}
    parts = re.findall(r"(?<![^/])\*\*/|\[!?\w[\w-]*\]|.", re.sub(r"\*{3,}", "*", f"{pattern}/"))
    try:
        return re.compile(
            "".join(
                wild.get(part) or (part.replace("!", "^") if part[1:] else re.escape(part))
                for part in parts
            )
        )
    except re.error:  # a range that runs backwards
        return re.compile(re.escape(pattern))
