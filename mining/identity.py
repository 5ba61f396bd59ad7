"""What building a project would give it: a name, a version, entry points and a version file."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from packaging.version import InvalidVersion, Version

from code_review_env.repositories.layout import Layout, is_source
from code_review_env.repositories.packaging_files import (
    read_ini,
    read_text,
    read_toml,
    setup_arguments,
    table,
)
from code_review_env.repositories.snapshots import Tree

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*"
_ABOUT_FILE = re.compile(r"[^/]+(/(__init__|_*(version|about|meta|release|pkginfo)_*))?\.py")
_ASSIGNED = r"""(?mi)^_*(?:%s)_*(?: *: *[\w\[\]]+)? *=(?: *\w+ *=)? *["']([^"'\n]+)["']"""
_CHANGELOG = re.compile(
    r"(?i)(docs?/(\w+/)?)?(change(s|log)|history|(whats[-_]?)?news?|releases?)(\.\w+)?"
)
_RELEASE = re.compile(r"(?m)^[#* ]*(?:[\w-]+ )?[\[`]?v?(\d+\.\d+(?:\.\d+)?)\b[^\n]{0,120}$")
_VERSION_IMPORT = re.compile(r"(?m)^\s*from ([\w.]*)\.(_*version_*) import")
_VERSION_SETTING = re.compile(r"""(?m)^(?:write_to|version[_-]file) *= *["']([\w/]+\.py)""")
_ANY_VERSION_SETTING = re.compile(
    r"""\b(?:write_to|version[_-]file)["']? *[=:] *["']([\w/]+\.py)"""
)


class Identity(NamedTuple):
    name: str
    version: str
    entry_points: str


def identity_of(tree: Tree, sources: Mapping[str, bytes], fallback_name: str) -> Identity:
    """`sources` are the project's modules, by their paths in a wheel."""
    pyproject, cfg, setup = read_toml(tree), read_ini(tree, "setup.cfg"), setup_arguments(tree)
    project, tool = table(pyproject, "project"), table(pyproject, "tool")
    poetry, flit = table(tool, "poetry"), table(tool, "flit", "metadata")
    tables = (project, poetry, table(cfg, "metadata"), setup)

    def assigned(variable: str, project: str) -> Iterator[str]:
        """In the files where packages keep such things, the project's namesake first."""
        files = sorted(filter(_ABOUT_FILE.fullmatch, sources))
        files.sort(key=lambda path: _simple(project) != _simple(re.split(r"[/.]", path)[0]))
        for path in files:
            yield from re.findall(_ASSIGNED % variable, sources[path].decode(errors="replace"))

    def names() -> Iterator[object]:
        yield from (given.get("name") for given in tables)
        yield from (flit.get("dist-name"), flit.get("module"))
        yield from assigned("title", fallback_name) if "name" in setup else ()
        yield from (fallback_name, "project")

    name = next(n for n in names() if isinstance(n, str) and re.fullmatch(_NAME, n))

    def versions() -> Iterator[object]:
        yield from (given.get("version") for given in tables)
        yield from assigned("version", name)
        for path in sorted(filter(_CHANGELOG.fullmatch, tree), key=lambda p: (p.count("/"), p)):
            yield from _RELEASE.findall(read_text(tree, path))[:1]
        # A project that is pytest must satisfy its own settings.
        if name == "pytest":
            settings = read_text(tree, "pyproject.toml") + read_text(tree, "tox.ini")
            yield from re.findall(r"""(?m)^minversion *= *["']?([\d.]+)""", settings)

    groups = [
        ("console_scripts", project.get("scripts")),
        ("gui_scripts", project.get("gui-scripts")),
        *table(project, "entry-points").items(),
        ("console_scripts", poetry.get("scripts")),
        *table(poetry, "plugins").items(),
        ("console_scripts", table(tool, "flit", "scripts")),
        *table(tool, "flit", "entrypoints").items(),
        *table(cfg, "options.entry_points").items(),
        *_sections(setup.get("entry_points")),
    ]
    return Identity(name, next(filter(None, map(_version, versions())), "1.0.0"), _listed(groups))


def version_files(tree: Tree, version: str, in_full: bool) -> dict[str, str]:
    """`in_full` has all that setuptools_scm and hatch-vcs write, and looks in more places."""
    paths = set(_VERSION_SETTING.findall(tree.text("pyproject.toml")))
    if in_full:
        settings = (read_text(tree, path) for path in ("pyproject.toml", "setup.py"))
        paths.update(*map(_ANY_VERSION_SETTING.findall, settings))
    is_own = Layout(tree).is_source if in_full else is_source
    for path in filter(is_own, (p for p in tree if p.endswith("/__init__.py"))):
        folder = posixpath.dirname(path)
        for package, module in _VERSION_IMPORT.findall(tree.text(path)):
            if package in ("", posixpath.basename(folder)):
                paths.add(f"{folder}/{module}.py")
    numbers = tuple(map(int, re.findall(r"\d+", version)[:3]))
    text = f'__version__ = version = "{version}"\n__version_tuple__ = version_tuple = {numbers}\n'
    if in_full:
        text += "__commit_id__ = commit_id = None\n"

    def has_a_place(folder: str) -> bool:
        if not in_full:
            return f"{folder}/__init__.py" in tree
        return not folder or any(path.startswith(f"{folder}/") for path in tree)

    missing = (p for p in paths if p not in tree and f"{p[:-3]}/__init__.py" not in tree)
    return {p: text for p in missing if has_a_place(posixpath.dirname(p))}


def _simple(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _version(given: object) -> str | None:
    """None for zeros, which stand in for a version that a build takes from git."""
    with suppress(InvalidVersion):
        if isinstance(given, str) and any((version := Version(given)).release):
            return version.public.rpartition("!")[2]
    return None


def _sections(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, str):
        return re.findall(r"(?ms)^\s*\[([\w.-]+)\]\s*$(.*?)(?=^\s*\[|\Z)", given)
    return [*table(given).items()]


def _listed(groups: list[tuple[str, Any]]) -> str:
    """As `entry_points.txt`."""
    sections: dict[str, dict[str, str]] = {}
    for group, given in groups:
        if isinstance(given, dict):
            given = [f"{name} = {target}" for name, target in given.items()]
        text = "\n".join(map(str, given)) if isinstance(given, list) else str(given)
        for name, target in re.findall(r"(?m)^[ \t]*([^\s=\[#][^=\n]*?) *= *([\w.:]+)", text):
            if re.fullmatch(r"[\w.-]+", group):
                sections.setdefault(group, {})[name] = target
    return "\n".join(
        f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
        for group, points in sections.items()
    )
