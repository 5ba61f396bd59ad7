"""Where a repository's settings say that its source and tests are. They are read, and never run."""

import ast
import posixpath
import re
import shlex
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from code_review_env.repositories.packaging_files import (
    read_ini,
    read_python,
    read_toml,
    setup_arguments,
)
from code_review_env.repositories.snapshots import Tree

# In the order in which pytest looks. It takes a file of its own even if that is empty.
_PYTEST_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
_SHARED_FILES = ("pyproject.toml", "tox.ini", "setup.cfg")
_NOT_ENTERED = "*.egg .* _darcs build CVS dist node_modules venv {arch}"
_NOT_PYTHON = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)


class PytestSettings(NamedTuple):
    exist: bool
    testpaths: tuple[str, ...]  # globs
    python_files: tuple[str, ...]  # empty if they are left to pytest
    norecursedirs: tuple[str, ...]
    ignored: tuple[str, ...]
    ignored_globs: tuple[str, ...]
    pythonpath: tuple[str, ...]
    rename_tests: bool  # so that a test's name needn't begin with `test`


class Packaging(NamedTuple):
    roots: tuple[str, ...]  # folders that hold packages
    packages: tuple[str, ...]  # by their paths, from the top folder or from a root


def _ids_of_settings(tree: Tree) -> tuple[str | None, ...]:
    return tuple(map(tree.ids.get, (*_PYTEST_FILES, *_SHARED_FILES, "setup.py")))


@cached(LRUCache(256), key=_ids_of_settings, lock=threading.Lock())
def pytest_settings(tree: Tree) -> PytestSettings:
    section = _pytest_section(tree)
    given = section or {}
    options = [part for word in _words(given.get("addopts")) for part in word.split("=", 1)]

    def option(name: str) -> tuple[str, ...]:
        return _paths([value for flag, value in zip(options, options[1:]) if flag == name])

    return PytestSettings(
        exist=section is not None,
        testpaths=_paths(_words(given.get("testpaths"))),
        python_files=tuple(_words(given.get("python_files"))),
        norecursedirs=tuple(_words(given.get("norecursedirs", _NOT_ENTERED))),
        ignored=option("--ignore"),
        ignored_globs=option("--ignore-glob"),
        pythonpath=_paths(_words(given.get("pythonpath", given.get("python_paths")))),
        rename_tests="python_functions" in given or "python_classes" in given,
    )


@cached(LRUCache(256), key=_ids_of_settings, lock=threading.Lock())
def packaging(tree: Tree) -> Packaging:
    pyproject, cfg = read_toml(tree, "pyproject.toml"), read_ini(tree, "setup.cfg")
    tool, setup = _at(pyproject, "tool"), setup_arguments(tree)
    setuptools, poetry = _at(tool, "setuptools"), _at(tool, "poetry")
    in_cfg = (line.partition("=") for line in _strings(_at(cfg, "options", "package_dir")))
    placed = [(name.strip(), folder.strip()) for name, _, folder in in_cfg]
    for table in (_at(setuptools, "package-dir"), setup.get("package_dir")):
        placed += [(str(k), str(v)) for k, v in table.items()] if isinstance(table, dict) else []
    poetry_packages = listed if isinstance(listed := _at(poetry, "packages"), list) else []
    hatch = [_at(tool, "hatch", "build"), _at(tool, "hatch", "build", "targets", "wheel")]
    by_path = _paths([_at(table, "packages") for table in hatch])
    roots = [
        [f"{_path(folder)}/".removesuffix(f"{name.replace('.', '/')}/") for name, folder in placed
         if f"/{_path(folder)}".endswith(f"/{name.replace('.', '/')}") or not name],
        _at(setuptools, "packages", "find", "where"),
        _at(cfg, "options.packages.find", "where"),
        [_at(package, "from") for package in poetry_packages],
        [_at(table, "sources") for table in hatch],
        [posixpath.dirname(path) for path in by_path],
        [_at(tool, "pdm", "build", "package-dir"), _at(tool, "pdm", "package-dir")],
        [_at(tool, "uv", "build-backend", "module-root"), _at(tool, "maturin", "python-source")],
    ]  # fmt: skip
    names = [
        [_at(source, "name") for source in (_at(pyproject, "project"), poetry, setup)],
        [_at(cfg, "metadata", "name"), _at(cfg, "options", "packages")],
        [setup.get("packages"), setup.get("py_modules"), _at(setuptools, "py-modules")],
        listed if isinstance(listed := _at(setuptools, "packages"), list) else None,
        _at(setuptools, "packages", "find", "include"),
        _at(cfg, "options.packages.find", "include"),
        [_at(package, "include") for package in poetry_packages],
        [_at(tool, "flit", "module", "name"), _at(tool, "flit", "metadata", "module")],
        [_at(tool, "pdm", "build", "includes"), _at(tool, "uv", "build-backend", "module-name")],
    ]
    tops = {re.split(r"[./*]", name)[0].replace("-", "_") for name in _strings(names)}
    packages = {*tops, *map(str.lower, tops), *by_path, *_paths([f for n, f in placed if n])}
    return Packaging(_paths(roots), tuple(sorted(packages - {""})))


@cached(LRUCache(1024), key=lambda tree, path: (tree.ids[path], path), lock=threading.Lock())
def ignored_by_conftest(tree: Tree, path: str) -> tuple[str, ...]:
    """Globs for what it always keeps from being collected."""
    names = ("collect_ignore", "collect_ignore_glob")
    body = read_python(tree, path).body if b"collect_ignore" in tree[path] else []
    lists = [
        _literal(node.value)
        for node in body
        if isinstance(node, ast.Assign | ast.AnnAssign)
        and ast.unparse(node).split()[0].rstrip(":") in names
    ]
    return _paths([posixpath.join(posixpath.dirname(path), name) for name in _strings(lists)])


def _pytest_section(tree: Tree) -> dict[str, Any] | None:
    for path in (path for path in (*_PYTEST_FILES, *_SHARED_FILES) if path in tree):
        if path == "pyproject.toml":
            section = _at(read_toml(tree, path), "tool", "pytest") or None
            if isinstance(section, dict) and section.keys() == {"ini_options"}:
                section = section["ini_options"]
        else:
            read = read_toml if path.endswith(".toml") else read_ini
            section = read(tree, path).get("tool:pytest" if path == "setup.cfg" else "pytest")
        if isinstance(section, dict):
            return section
        if path in _PYTEST_FILES:
            return {}
    return None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from filter(None, map(str.strip, re.split(r"[\n,]", value)))
    elif isinstance(value, list | tuple | dict):
        for item in value:
            yield from _strings(item)


def _words(value: Any) -> list[str]:
    if isinstance(value, list):
        return [word for word in value if isinstance(word, str)]
    with suppress(ValueError):
        return shlex.split(value) if isinstance(value, str) else []
    return []


def _path(given: str) -> str:
    """The top folder is the empty path."""
    return "" if (path := posixpath.normpath(given)) == "." else path


def _paths(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_path, _strings(value))))


def _literal(node: ast.expr | None) -> Any:
    with suppress(*_NOT_PYTHON):
        return node and ast.literal_eval(node)
    return None
