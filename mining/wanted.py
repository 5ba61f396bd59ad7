"""Which of the packages that a tree declares its tests need."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from code_review_env.mining.declarations import CONSTRAINTS, EXTRA, FILE, Declarations
from code_review_env.mining.imports import Imports, likely_modules
from code_review_env.mining.settings import is_from_an_index
from code_review_env.repositories.packaging_files import read_ini, read_toml, table
from code_review_env.repositories.snapshots import Tree

# What a group is for, by the words of its name. The first that fits decides.
_PURPOSES = {
    "tools": r"docs?|readthedocs?|rtd|lint\w*|style|format\w*|typ(e|ing)\w*|mypy|pyright|commit"
    r"|release|build|packag\w+|publish|bench\w*|examples?|fuzz\w*",
    "variant": r"min|minimum|oldest|lowest|latest|nightly|upstream|random|constraints?|py2\d?",
    "tests": r"(unit|py)?test(s|ing)?|tox",
    "dev": r"dev|devel|develop|development|developer|ci|local",
    "base": r"base|main|common|prod|production|core|runtime|install",
}
# They check, document or publish code, and are large. One that the tests import is kept.
_TOOLS = re.compile(
    r"(sphinx|mkdocs|flake8|pylint|mypy|jupyter|tox|pre-commit|hatch|poetry|flit|pdm).*|types-.*"
    r"|.*-stubs|ruff|black|isort|yapf|autopep8|autoflake|pyupgrade|pyflakes|pycodestyle|pydocstyle"
    r"|(based)?pyright|pyrefly|ty|pytype|bandit|safety|codespell|nox|twine|build|wheel|pip|uv|prek"
    r"|pip-tools|towncrier|bump.*version|tbump|check-manifest|codecov|coveralls|furo|myst-.*|doc8"
    r"|notebook|ipy(thon|kernel|widgets)|ipdb|asv|maturin|cibuildwheel|pdoc3?|pytest-mypy.*|.*-mypy"
    r"|setuptools-scm|mkautodoc"
)
# They change which tests run, their order or the report, and no test depends on them.
_MEDDLERS = re.compile(
    "pytest-(randomly|random-order|reverse|sugar|pretty|rich|testmon|picked|watch(er)?|clarity"
    "|icdiff|github-actions-annotate-failures|enabler|checkdocs|black|flake8|ruff|pylint|perf)"
)
# A plugin that pytest's settings can't do without, by the option or key that they use.
_PLUGIN_SETTINGS = {
    "pytest-cov": r"--(no-)?cov\b",
    "pytest-xdist": r"(?<![\w-])(-n ?(\d|auto|logical|')|--numprocesses|--dist\b)",
    "pytest-timeout": r"--timeout|'timeout':",
    "pytest-asyncio": r"asyncio[_-]mode",
    "pytest-django": r"(?i)'django_settings_module':|--ds\b|--(reuse|create)-db",
    "pytest-benchmark": r"--benchmark-",
    "pytest-socket": r"--(disable-socket|allow-hosts)",
    "pytest-rerunfailures": r"--reruns",
    "pytest-env": r"'env':",
    "pytest-doctestplus": r"--doctest-(plus|rst)",
    "pytest-randomly": r"--randomly-",
    "pytest-random-order": r"--random-order",
    "pytest-black": r"--black\b",
    "pytest-flake8": r"--flake8\b",
    "pytest-mypy": r"--mypy(?![\w-])",
    "pytest-mypy-plugins": r"--mypy-(only-local-stub|ini-file|pyproject-toml-file)",
    "pytest-ruff": r"--ruff\b",
}
# Code often takes these for granted. No other name is guessed, as a stranger may own it on PyPI.
_UNDECLARED = ("mock", "six", "pytz", "hypothesis", "typing-extensions", "freezegun")
_BACKPORTS = ("enum34", "typing", "argparse", "asyncio", "dataclasses", "pathlib", "uuid", "python")
# Our recorder needs it. And uv would go further back, to avoid a package that lacks old files.
_OLDEST_PYTEST = "pytest>=3.6"
_MOST_OPTIONAL = 10  # more are integrations with other libraries, whose tests skip without them


class Wanted(NamedTuple):
    """Requirements with no markers."""

    needed: tuple[str, ...]
    for_tests: tuple[str, ...]  # the last gives way first in a conflict
    constraints: tuple[str, ...]
    left_out: dict[str, str]
    unused: frozenset[str]  # names among `for_tests` that are no plugin, and that nothing imports


def wanted(
    declared: Declarations,
    imports: Imports,
    project: str,
    python: str,
    plugins: Sequence[str],
    given: Sequence[str],
    everything: bool = False,
) -> Wanted:
    """`given` are the user's own. `everything` takes each group that isn't for tools."""
    groups = _Groups(declared, canonicalize_name(project), python)

    def imported(listed: Iterable[Requirement], modules: frozenset[str]) -> list[Requirement]:
        return [r for r in listed if likely_modules(_name(r)) & modules]

    needed = groups.expanded(declared.needed)
    tests = groups.of("tests")
    dev = groups.of("dev", with_extras=False)
    if not everything and any(_name(r) == "pytest" for r in tests):
        its_plugins = [r for r in dev if _name(r).startswith("pytest-")]
        dev = imported(dev, imports.by_tests | imports.by_source) + its_plugins
    elif len(whole := groups.of("dev")) - len(dev) <= _MOST_OPTIONAL or everything:
        dev = whole
    taken = [*tests, *groups.of("base"), *dev]
    constraints = [*groups.constraints]
    features = groups.of("feature")
    new = [r for r in features if _name(r) not in map(_name, needed + taken)]
    new = [r for r in new if not _TOOLS.fullmatch(_name(r))]
    either = imports.by_tests | imports.by_source_always
    used = (imported(new, modules) for modules in (either, imports.by_tests))
    few = next((some for some in used if len({*map(_name, some)}) <= _MOST_OPTIONAL), [])
    # A variant's limits are for one environment of many, such as that with the oldest of each.
    rest = groups.of("tools") + [Requirement(r.name) for r in groups.of("variant")]
    spare = (features if everything else few) + imported(features + rest, imports.by_tests_always)
    spare += imported(map(Requirement, _UNDECLARED), imports.by_tests_always)
    if "pkg_resources" in imports.by_source | imports.by_tests:
        spare.append(Requirement("setuptools"))  # which every environment used to have
        constraints.append(Requirement("setuptools<81"))
    for requirement in spare:
        if _name(requirement) not in map(_name, needed + taken):
            taken.append(requirement)
    asked = groups.expanded(plugins)

    def is_of_use(requirement: Requirement) -> bool:
        name = _name(requirement)
        modules = imports.by_tests if name in map(_name, tests) else imports.by_tests_always
        is_tool = _TOOLS.fullmatch(name) and name.replace("-", "_") not in modules
        return name in map(_name, asked) or not (is_tool or _MEDDLERS.fullmatch(name))

    own = groups.expanded(given)
    elsewhere = [_name(r) for r in needed + taken if r.url and _name(r) not in map(_name, own)]

    def lines(listed: Iterable[Requirement]) -> tuple[str, ...]:
        kept = (r for r in listed if _name(r) not in (*map(_name, own), *_BACKPORTS))
        return tuple(dict.fromkeys(str(r) for r in kept if is_from_an_index(r)))

    in_use = [*imported(taken, imports.by_tests | imports.by_source), *asked]
    unused = {*map(_name, taken)}.difference(map(_name, in_use))
    return Wanted(
        (*map(str, own), *lines([*needed, Requirement("pytest")])),
        lines([*filter(is_of_use, taken), *asked]),
        lines([*constraints, Requirement(_OLDEST_PYTEST)]),
        dict.fromkeys(elsewhere, "it is declared by a URL or a path, and only an index is used"),
        frozenset(name for name in unused if not name.startswith("pytest")),
    )


def required_plugins(tree: Tree, arguments: Sequence[str]) -> list[str]:
    """Those that pytest's settings, or these arguments, would fail without."""
    tool = table(read_toml(tree), "tool", "pytest")
    sections = [
        *(table(read_toml(tree, path), "pytest") for path in ("pytest.toml", ".pytest.toml")),
        *(table(read_ini(tree, p), "pytest") for p in ("pytest.ini", ".pytest.ini", "tox.ini")),
        table(tool, "ini_options") or tool,
        table(read_ini(tree, "setup.cfg"), "tool:pytest"),
    ]
    section = next(filter(None, sections), {})
    options, named = (section.get(key, "") for key in ("addopts", "required_plugins"))
    text = f"{dict.fromkeys(section)} {' '.join(str(options).split())} {list(arguments)}"
    return [
        *map(str, named if isinstance(named, list) else str(named).split()),
        *(plugin for plugin, pattern in _PLUGIN_SETTINGS.items() if re.search(pattern, text)),
    ]


class _Groups:
    def __init__(self, declared: Declarations, project: str, python: str) -> None:
        self._groups, self._project = declared.groups, project
        # A late patch release, so that the result doesn't depend on the one that is installed.
        self._environment = {"python_version": python, "python_full_version": f"{python}.99"}
        self.constraints: list[Requirement] = []
        self.constraints += self.expanded(declared.constraints)

    def of(self, purpose: str, with_extras: bool = True) -> list[Requirement]:
        names = [name for name in self._groups if _purpose(name) == purpose]
        # `x.txt` is compiled from `x.in`. And the plainest name is the likeliest to be the one.
        names.sort(key=lambda name: (name.endswith(".in"), len(_words(name))))
        skipped = {name for name in self._groups if purpose == "dev" and _purpose(name) == "tools"}
        skipped |= {n for n in self._groups if not with_extras and n.startswith(EXTRA)} - {*names}
        return [*self._expanded(names, skipped)]

    def expanded(self, lines: Iterable[str]) -> list[Requirement]:
        return [*self._expanded(lines, set())]

    def _expanded(self, lines: Iterable[str], seen: set[str]) -> Iterator[Requirement]:
        for line in lines:
            if line in seen:
                continue
            if line in self._groups:
                seen.add(line)
                yield from self._expanded(self._groups[line], seen)
            elif line.startswith(CONSTRAINTS):
                limits = self._expanded([FILE + line.removeprefix(CONSTRAINTS)], {*seen, line})
                self.constraints += [Requirement(f"{r.name}{r.specifier}") for r in limits]
            elif requirement := self._applying(line):
                if _name(requirement) != self._project:
                    yield requirement
                    continue
                extras = (EXTRA + canonicalize_name(name) for name in sorted(requirement.extras))
                yield from self._expanded(extras, seen)

    def _applying(self, line: str) -> Requirement | None:
        with suppress(InvalidRequirement, KeyError, ValueError):
            requirement = Requirement(re.sub(r"([<>]=?\s*[\d.]+)\.\*", r"\1", line))
            if not requirement.marker or requirement.marker.evaluate(self._environment):
                requirement.marker = None
                return requirement
        return None


def _words(group: str) -> list[str]:
    words = re.findall(r"[a-z\d]+", group.partition(":")[2].lower())
    return [word for word in words if word not in ("requirements", "reqs", "txt", "in", "pip")]


def _purpose(group: str) -> str:
    words = _words(group)
    fits = (p for p, pattern in _PURPOSES.items() if any(re.fullmatch(pattern, w) for w in words))
    return next(fits, "feature" if words else "base")


def _name(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)
