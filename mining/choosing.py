"""Chooses the runtime of a commit: a Python of its time, and pins for what it declares."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, lru_cache

from packaging.utils import canonicalize_name
from pydantic import BaseModel

from code_review_env.errors import UserError
from code_review_env.mining.declarations import Declarations, locked_versions, read_declarations
from code_review_env.mining.history import Unusable
from code_review_env.mining.identity import identity_of, version_files
from code_review_env.mining.imports import imports_of, likely_modules, own_modules
from code_review_env.mining.metadata import read_metadata
from code_review_env.mining.requirements import pin_requirements
from code_review_env.mining.resolving import Resolved, name_of, resolve
from code_review_env.mining.settings import SERVER, RepositorySettings
from code_review_env.mining.wanted import required_plugins, wanted
from code_review_env.repositories import dependencies, runtimes
from code_review_env.repositories.dependencies import NotInstallable
from code_review_env.repositories.snapshots import Tree
from code_review_env.sandbox.common.interpreters import OUR_PYTHON, Interpreter

_OLDEST_MINOR = 8
_MOST_PYTHONS = 3
_PYTEST_ITSELF = ("pytest", "pluggy", "py")
_COMPILED = (".c", ".cc", ".cpp", ".pyx", ".rs", ".f90")


class Runtime(BaseModel, frozen=True):
    python: str | None = None  # None is the server's own, under the server's pytest
    requirements: tuple[str, ...] = ()
    metadata: dict[str, str] = {}  # the project's own name and version
    entry_points: str = ""
    left_out: dict[str, str] = {}  # what is declared and can't be had, with why


def runtime_choices(
    tree: Tree, date: int, name: str, settings: RepositorySettings
) -> Iterator[Runtime]:
    """The best first, each worked out only when it is asked for.

    Raises Unusable if there is none, and UserError if the index or the cache fails.
    """
    if settings.python == SERVER:
        yield _on_the_server(tree, name, settings)
        return
    commit = _Commit(tree, date, name, settings)
    seen = set()
    for runtime in commit.runtimes():
        if (runtime.python, runtime.requirements) not in seen:
            seen.add((runtime.python, runtime.requirements))
            yield runtime
    if not seen:
        raise Unusable(
            f"Its dependencies can't be installed together. {commit.failures[0]} "
            "Give versions that can as `requirements` in --settings, or another `python`."
        )


def generated_files(tree: Tree, runtime: Runtime) -> dict[str, str]:
    """Those that a build would write."""
    version = next(iter(runtime.metadata.values()), "1.0.0")
    return version_files(tree, version, in_full=runtime.python is not None)


class _Commit:
    def __init__(self, tree: Tree, date: int, name: str, settings: RepositorySettings) -> None:
        self._tree, self._date, self._settings = tree, date, settings
        self._declared, self._identity = read_declarations(tree), identity_of(tree, name)
        self._imports, self._modules = imports_of(tree), own_modules(tree)
        self._plugins = required_plugins(tree, settings.pytest_args)
        self._project = canonicalize_name(self._identity.name)
        self.failures: list[str] = []

    def runtimes(self) -> Iterator[Runtime]:
        pythons, missing = _pythons(self._declared, self._date, self._settings.python)
        day = datetime.fromtimestamp(self._date, UTC)
        # Neighbouring commits share a date, and so a runtime.
        quarter = int(datetime(day.year, (day.month - 1) // 3 * 3 + 1, 1, tzinfo=UTC).timestamp())
        locked = locked_versions(self._tree)
        for given in self._settings.requirements:
            locked.pop(name_of(given), None)
        tries = [(python, quarter, locked, False) for python in pythons]
        tries.insert(2, (pythons[0], self._date, {}, True))
        lacking = []
        for python, as_of, lock, everything in tries:
            if everything:
                yield from lacking
            try:
                found, is_whole = self._resolved(python, as_of, lock, everything)
            except NotInstallable as error:
                self.failures.append(f"On Python {python.name}, {error}")
                continue
            runtime = Runtime(
                python=python.name,
                requirements=found.pins,
                metadata={self._identity.name: self._identity.version},
                entry_points=self._identity.entry_points,
                left_out=found.left_out | missing,
            )
            if is_whole:
                yield runtime
            else:  # another Python may have the wheels
                lacking.append(runtime)
        yield from lacking

    def _resolved(
        self, python: Interpreter, as_of: int, locked: dict[str, str], everything: bool
    ) -> tuple[Resolved, bool]:
        """And whether it has all that the project itself needs, as declared."""
        how = self._project, python.name, self._plugins, self._settings.requirements, everything
        asked = wanted(self._declared, self._imports, *how)
        # A pytest from before a Python can't rewrite that Python's assertions.
        released = _release_date(python.version[1])
        dates = dict.fromkeys(_PYTEST_ITSELF, released) if released > as_of else {}
        excluded = {self._project}
        while True:
            found = resolve(asked, python, as_of, self._date, excluded, dates, locked)
            files = _files_of(found.pins, python)
            if not (copies := {name_of(pin) for pin in files if self._is_a_copy(files[pin])}):
                lacks = (found.left_out.keys() - asked.left_out) & {*map(name_of, asked.needed)}
                return found, not lacks
            excluded |= copies

    def _is_a_copy(self, files: frozenset[str]) -> bool:
        """Of the project, which would show a reviewer how the code was later mended."""
        shared = [
            path
            for path in files & self._modules.keys()
            if not re.search(rb"extend_path|declare_namespace", self._tree[self._modules[path]])
        ]
        tops = {re.split("[/.]", path)[0].lower() for path in shared}
        is_companion = (
            any(path.endswith(".so") for path in files)
            and not tops & likely_modules(self._project)
            and any(path.endswith(_COMPILED) for path in self._tree)
        )
        return bool(shared) and not is_companion


@lru_cache(maxsize=16)
def _files_of(pins: tuple[str, ...], python: Interpreter) -> dict[str, frozenset[str]]:
    return {pin: frozenset(paths) for pin, paths in dependencies.files_of(pins, python).items()}


def _pythons(
    declared: Declarations, date: int, given: str | None
) -> tuple[list[Interpreter], dict[str, str]]:
    """The best of those that are installed. And how to get one of its time, if none of them is."""
    ranked = [given] if given else _ranked(declared, date)
    if not ranked:
        limits = " or ".join(map(str, declared.requires_python))
        raise Unusable(
            f"It needs Python {limits}, and only 3.{_OLDEST_MINOR} and later can be used. "
            "If it runs on one of those, give that as `python` in --settings."
        )
    found = [python for name in ranked if (python := _installed(name))][:_MOST_PYTHONS]
    if not found:
        raise Unusable(runtimes.how_to_get(ranked[0]))
    timely = [python for python in found if _release_date(python.version[1]) <= date]
    if timely or found[0].name == ranked[0]:
        return timely or found[:1], {}
    return found[:1], {f"Python {ranked[0]}": runtimes.how_to_get(ranked[0])}


def _ranked(declared: Declarations, date: int) -> list[str]:
    def is_admitted(minor: int) -> bool:
        limits = declared.requires_python
        return not limits or any(f"3.{minor}.{n}" in limit for limit in limits for n in range(30))

    def rank(minor: int) -> tuple[bool, bool, bool, int]:
        if _release_date(minor) > date:
            return True, True, True, minor
        return False, minor != OUR_PYTHON.version[1], f"3.{minor}" not in declared.pythons, -minor

    minors = range(_OLDEST_MINOR, max(datetime.now(UTC).year - 2009, OUR_PYTHON.version[1] + 1))
    return [f"3.{minor}" for minor in sorted(filter(is_admitted, minors), key=rank)]


def _release_date(minor: int) -> int:
    """Since 3.8 in 2019 there has been one each October, none later than the 24th."""
    return int(datetime(2011 + minor, 10, 25, tzinfo=UTC).timestamp())


@cache
def _installed(python: str) -> Interpreter | None:
    try:
        return runtimes.interpreter(python)
    except UserError:
        return None


def _on_the_server(tree: Tree, name: str, settings: RepositorySettings) -> Runtime:
    metadata = read_metadata(tree)
    own = {re.split("[/.]", path)[0].lower() for path in own_modules(tree)}
    pins, left_out = pin_requirements([tree], own, settings.requirements)
    return Runtime(
        requirements=tuple(pins),
        metadata={metadata.name or name: metadata.version},
        left_out=dict.fromkeys(left_out, "it has no wheel for this Python, and none is built"),
    )
