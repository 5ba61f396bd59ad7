"""The packages and Pythons that a tree declares, in the words of any packaging tool."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from code_review_env.mining import poetry
from code_review_env.repositories.packaging_files import (
    read_ini,
    read_text,
    read_toml,
    setup_arguments,
    table,
)
from code_review_env.repositories.snapshots import Tree

_REQUIREMENTS_FILE = re.compile(
    r"(\.?[\w-]+/)?([\w.-]*(requirements|reqs)[\w.-]*|(requirements|reqs)[\w.-]*/[\w.-]+)\.(txt|in|pip)"
)
_INCLUDE = re.compile(r"(-r|--requirement|-c|--constraint)[ =]*(\S+)")
_ITSELF = re.compile(r"(?:-e|--editable)?[ =]*(?:file:)?[./]+ *\[([\w, .-]+)\]")
_FACTORS = re.compile(r"([\w!{}, .-]+): +(.*)")  # as in tox's `py311: name`

# What one group takes from elsewhere is a line with one of these in front.
EXTRA, GROUP, FILE, CONSTRAINTS = "extra:", "group:", "file:", "constraints:"


class Declarations(NamedTuple):
    needed: list[str]
    groups: dict[str, list[str]]  # by `extra:name`, `group:name` or `file:path`
    constraints: list[str]
    requires_python: list[SpecifierSet]  # any one of them, if there are some
    pythons: set[str]  # those that it names as supported


def read_declarations(tree: Tree) -> Declarations:
    pyproject, cfg, setup = read_toml(tree), read_ini(tree, "setup.cfg"), setup_arguments(tree)
    project, tool = table(pyproject, "project"), table(pyproject, "tool")
    flit, options = table(tool, "flit", "metadata"), table(cfg, "options")
    dynamic, pipfile = table(tool, "setuptools", "dynamic"), read_toml(tree, "Pipfile")
    hatch = table(tool, "hatch", "metadata", "hooks", "requirements_txt")
    needed = [
        project.get("dependencies"),
        dynamic.get("dependencies"),
        {"file": hatch.get("files")},
        poetry.requirements(table(tool, "poetry", "dependencies")),
        flit.get("requires"),
        options.get("install_requires"),
        setup.get("install_requires"),
        poetry.requirements(table(pipfile, "packages")),
    ]
    extras = [
        *table(project, "optional-dependencies").items(),
        *table(dynamic, "optional-dependencies").items(),
        *poetry.extras(table(tool, "poetry")),
        *table(flit, "requires-extra").items(),
        *table(cfg, "options.extras_require").items(),
        *table(setup, "extras_require").items(),
    ]
    others = [
        *table(pyproject, "dependency-groups").items(),
        *poetry.groups(table(tool, "poetry")),
        ("dev", [table(tool, "uv").get("dev-dependencies"), flit.get("dev-requires")]),
        ("dev", table(tool, "rye").get("dev-dependencies")),
        ("dev", poetry.requirements(table(pipfile, "dev-packages"))),
        *table(tool, "pdm", "dev-dependencies").items(),
        *_hatch(table(tool, "hatch", "envs") | table(read_toml(tree, "hatch.toml"), "envs")),
        ("test", [setup.get("tests_require"), options.get("tests_require")]),
        *_tox(table(read_ini(tree, "tox.ini"), "testenv") or table(cfg, "testenv")),
        *_tox(table(tool, "tox", "env_run_base")),
        *_tox(table(read_toml(tree, "tox.toml"), "env_run_base")),
    ]
    groups: dict[str, list[str]] = defaultdict(list)
    main = [*_lines(needed)]
    for name, given in extras:
        # setuptools once took markers as `"name:python_version<'3'"`.
        extra, _, marker = str(name).partition(":")
        lines = [f"{line}; {marker}" if marker else line for line in _lines(given)]
        (groups[EXTRA + canonicalize_name(extra)] if extra else main).extend(lines)
    for name, given in others:
        groups[GROUP + canonicalize_name(name)] += _lines(given)
    _add_files(tree, groups, main)
    classifiers = [source.get("classifiers") for source in (project, flit, setup)]
    classifiers += [table(tool, "poetry").get("classifiers"), table(cfg, "metadata")]
    limits = [
        project.get("requires-python"),
        flit.get("requires-python"),
        options.get("python_requires"),
        setup.get("python_requires"),
        table(tool, "poetry", "dependencies").get("python"),
    ]
    return Declarations(
        main,
        dict(groups),
        [*_lines(table(tool, "uv").get("constraint-dependencies"))],
        next(filter(None, map(_specifiers, limits)), []),
        set(re.findall(r"Python :: (3\.\d+)", str(classifiers))),
    )


def locked_versions(tree: Tree) -> dict[str, str]:
    """The newest of each package that a lock file has."""
    path = next((p for p in ("uv.lock", "poetry.lock", "pdm.lock") if p in tree), "")
    # Not as TOML, which would take a second at each commit.
    found = re.findall(r'(?m)^name = "(\w[\w.-]*)"\nversion = "(.+)"', read_text(tree, path))
    versions: dict[str, list[Version]] = defaultdict(list)
    for name, version in found:
        with suppress(InvalidVersion):
            public = Version(Version(version).public)
            versions[canonicalize_name(name)].append(public)
    return {name: str(max(locked)) for name, locked in versions.items()}


def _specifiers(given: object) -> list[SpecifierSet]:
    with suppress(InvalidSpecifier):
        if isinstance(given, str):
            # `>=3.6.*` is not valid, but old tools took it.
            text = re.sub(r"([<>]=?\s*[\d.]+)\.\*", r"\1", given)
            return [*map(SpecifierSet, poetry.alternatives(text))]
    return []


def _lines(value: Any, folder: str = "") -> Iterator[str]:
    if isinstance(value, str):
        for line in value.replace("\\\n", " ").splitlines():
            yield from _line(re.sub(r"(^|\s)#.*|\s--hash[ =].*", "", line).strip(), folder)
    elif isinstance(value, dict):
        if isinstance(group := value.get("include-group"), str):
            yield GROUP + canonicalize_name(group)
        yield from (FILE + posixpath.normpath(path) for path in _names(value.get("file")))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _lines(item, folder)


def _line(line: str, folder: str) -> Iterator[str]:
    if included := _INCLUDE.match(line):
        kind = FILE if included[1] in ("-r", "--requirement") else CONSTRAINTS
        yield kind + posixpath.normpath(posixpath.join(folder, included[2]))
    elif itself := _ITSELF.match(line):
        yield from _references(EXTRA, itself[1])
    elif line.startswith(FILE):  # as in setup.cfg
        yield from _lines({"file": line.removeprefix(FILE)})
    elif line:
        yield line


def _names(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [
        name for item in items if isinstance(item, str) for name in re.findall(r"[^,\s]+", item)
    ]


def _references(kind: str, value: Any) -> list[str]:
    return [kind + canonicalize_name(name) for name in _names(value)]


def _hatch(environments: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name in environments:
        given = table(environments, name)
        lines = [
            given.get("dependencies"),
            given.get("extra-dependencies"),
            _references(EXTRA, given.get("features")),
            _references(GROUP, given.get("dependency-groups")),
        ]
        yield "dev" if name == "default" else name, lines


def _tox(given: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, kind in (("deps", ""), ("extras", EXTRA), ("dependency_groups", GROUP)):
        value = given.get(key, "")
        for line in value if isinstance(value, list) else str(value).splitlines():
            line = re.sub(r"\{(toxinidir|tox_root)\}(/|\{/\})", "", str(line)).strip()
            factors, line = found.groups() if (found := _FACTORS.fullmatch(line)) else ("", line)
            if re.fullmatch(r"(![\w.]+[-,]?)*|(.*,)?(py|tests?)(,.*)?", factors):
                yield "tox", _references(kind, line) if kind else line
            elif not kind and (name := re.match(r"\w[\w.-]*", line)):
                # Each of its environments has another version, so none of them is a limit.
                yield "some-environments", name[0]


def _add_files(tree: Tree, groups: dict[str, list[str]], main: list[str]) -> None:
    def included(lines: list[str]) -> list[str]:
        return [line.partition(":")[2] for line in lines if line.startswith((FILE, CONSTRAINTS))]

    paths = sorted(filter(_REQUIREMENTS_FILE.fullmatch, tree))
    paths += included([*main, *(line for lines in groups.values() for line in lines)])
    for path in paths:  # which grows
        if path in tree and FILE + path not in groups:
            groups[FILE + path] = [*_lines(read_text(tree, path), posixpath.dirname(path))]
            paths += included(groups[FILE + path])
