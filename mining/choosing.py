"""Chooses the runtime of a commit: a Python of its time, and pins for what it declares."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import chain, islice

from packaging.utils import canonicalize_name
from pydantic import BaseModel

from code_review_env.errors import UserError
from code_review_env.mining.declarations import Declarations, locked_versions, read_declarations
from code_review_env.mining.history import Unusable
from code_review_env.mining.identity import identity_of, version_files
from code_review_env.mining.imports import imports_of, likely_modules, own_modules
from code_review_env.mining.inner_project import packaged, renamed
from code_review_env.mining.metadata import read_metadata
from code_review_env.mining.requirements import pin_requirements
from code_review_env.mining.resolving import Resolved, name_of, resolve
from code_review_env.mining.settings import SERVER, RepositorySettings
from code_review_env.mining.wanted import required_plugins, wanted
from code_review_env.repositories import dependencies, runtimes
from code_review_env.repositories.dependencies import NotInstallable
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.snapshots import Tree
from code_review_env.sandbox.common.interpreters import OUR_PYTHON, Interpreter

_OLDEST_MINOR = 8
_FIRST_YEAR = 2011  # 3.N came out N years after it, from 3.8 on
_PYTEST_ITSELF = ("pytest", "pluggy", "py")
_FOR_PYTEST = (
    "attrs",
    "more-itertools",
    "packaging",
    "pyparsing",
    "six",
    "wcwidth",
)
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
        layout = Layout(tree, settings.roots, settings.tests)
        self._tree, self._date, self._settings = packaged(tree, layout.roots), date, settings
        self._modules = renamed(tree, own_modules(layout))
        self._declared, self._imports = read_declarations(self._tree), imports_of(layout)
        self._identity = identity_of(self._tree, self._modules, name)
        self._plugins = required_plugins(self._tree, settings.pytest_args)
        self._project = canonicalize_name(self._identity.name)
        self.failures: list[str] = []

    def runtimes(self) -> Iterator[Runtime]:
        """The two best Pythons, then the best with all groups as of the very day, then a third."""
        ranked = _ranked(self._declared, self._date, self._settings.python)
        if not (best := next(filter(None, map(_installed, ranked)), None)):
            raise Unusable(runtimes.how_to_get(ranked[0]))
        timely = [name for name in ranked if _release_date(name) <= self._date]
        is_fit = best.name in (ranked[0], *timely)
        missing = {} if is_fit else {f"Python {ranked[0]}": runtimes.how_to_get(ranked[0])}
        others = filter(None, (_installed(name) for name in timely if name != best.name))
        tries = chain(
            [(best, False)],
            ((python, False) for python in islice(others, 1)),
            [(best, True)],
            ((python, False) for python in islice(others, 1)),
        )
        lacking: list[Runtime] = []
        for python, widely in tries:
            if widely:
                yield from lacking
            try:
                found, is_whole = self._resolved(python, widely)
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

    def _resolved(self, python: Interpreter, widely: bool) -> tuple[Resolved, bool]:
        """And whether it has all that the project itself needs, as declared."""
        given = self._settings.requirements
        how = self._project, python.name, self._plugins, given, widely
        asked = wanted(self._declared, self._imports, *how)
        released = _release_date(python.name)
        # Neighbouring commits share a date, and so a runtime. Packages from before a Python may
        # not run on it, so the wider choice has none.
        as_of = max(self._date, released) if widely else _start_of_quarter(self._date)
        locked = {} if widely else locked_versions(self._tree)
        for name in map(name_of, given):
            locked.pop(name, None)
        dates: dict[str, int | None] = {}
        day = self._date
        if released > as_of:  # a pytest from before a Python can't rewrite that Python's assertions
            own = set(map(name_of, (*asked.needed, *asked.for_tests, *asked.constraints)))
            dates = dict.fromkeys((*_PYTEST_ITSELF, *sorted({*_FOR_PYTEST} - own)), released)
            dates["atomicwrites"] = None  # which is closed, and whose older files indexes lack
        if released > day:  # few packages then had wheels, and each try takes a second
            as_of, day = as_of if widely else _start_of_year(as_of), _start_of_year(day, later=1)
        excluded: set[str] = {self._project}
        while True:
            found = resolve(asked, python, as_of, day, excluded, dates, locked)
            files = _files_of(found.pins, python)
            if not (copies := {name_of(pin) for pin in files if self._is_a_copy(files[pin])}):
                lacks = (found.left_out.keys() - asked.left_out) & {*map(name_of, asked.needed)}
                return found, not lacks
            excluded |= copies

    def _is_a_copy(self, files: frozenset[str]) -> bool:
        """Of the project, which would show a reviewer how the code was later mended."""
        shared = [
            path
            for path in files & self._modules.ids.keys()
            if not re.search(rb"extend_path|declare_namespace", self._modules[path])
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


def _ranked(declared: Declarations, date: int, given: str | None) -> list[str]:
    """The Pythons that it admits, the best first."""

    def is_admitted(python: str) -> bool:
        limits = declared.requires_python
        return not limits or any(f"{python}.{n}" in limit for limit in limits for n in range(30))

    def rank(python: str) -> tuple[bool, bool, bool, int]:
        if (released := _release_date(python)) > date:
            return True, True, True, released
        return False, python != OUR_PYTHON.name, python not in declared.pythons, -released

    newest = max(datetime.now(UTC).year - _FIRST_YEAR + 1, OUR_PYTHON.version[1])
    admitted = filter(is_admitted, (f"3.{minor}" for minor in range(_OLDEST_MINOR, newest + 1)))
    if not (ranked := [given] if given else sorted(admitted, key=rank)):
        raise Unusable(
            f"It needs Python {' or '.join(map(str, declared.requires_python))}, and only "
            f"3.{_OLDEST_MINOR} to 3.{newest} can be used. "
            "If it runs on one of those, give that as `python` in --settings."
        )
    return ranked


def _release_date(python: str) -> int:
    """Since 3.8 in 2019 there has been one each October, none later than the 24th."""
    return int(datetime(_FIRST_YEAR + int(python[2:]), 10, 25, tzinfo=UTC).timestamp())


def _start_of_quarter(date: int) -> int:
    day = datetime.fromtimestamp(date, UTC)
    return int(datetime(day.year, (day.month - 1) // 3 * 3 + 1, 1, tzinfo=UTC).timestamp())


def _start_of_year(date: int, later: int = 0) -> int:
    return int(
        datetime(datetime.fromtimestamp(date, UTC).year + later, 1, 1, tzinfo=UTC).timestamp()
    )


@cache
def _installed(python: str) -> Interpreter | None:
    try:
        return runtimes.interpreter(python)
    except UserError:
        return None


def _on_the_server(tree: Tree, name: str, settings: RepositorySettings) -> Runtime:
    metadata = read_metadata(tree)
    own = {re.split("[/.]", path)[0].lower() for path in own_modules(Layout(tree))}
    pins, left_out = pin_requirements([tree], own, settings.requirements)
    return Runtime(
        requirements=tuple(pins),
        metadata={metadata.name or name: metadata.version},
        left_out=dict.fromkeys(left_out, "it has no wheel for this Python, and none is built"),
    )
