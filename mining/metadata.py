"""What a repository says of itself in its packaging files. They are read, and never run."""

import ast
import configparser
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from code_review_env.graders.syntax import parse_or_none
from code_review_env.repositories.snapshots import Tree

_REQUIREMENTS_FILE = re.compile(
    r"(\w+/)?([\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.(txt|in)"
)
# No other expression, since a reproducer has no marks and must still be run.
_MARKS_LEFT_OUT = re.compile(
    r"""(?:^| )-m[ ="']*(not \w+(?: and not \w+)*|not \([\w ]+\))(?=["']|$| -)"""
)
_FOR_TESTS = re.compile("test|tox", re.IGNORECASE)


class Metadata(NamedTuple):
    name: str
    version: str
    needed: list[str]  # requirements, as they are written
    optional: list[str]  # for tests first, and then for extras, docs or development


def read_metadata(tree: Tree) -> Metadata:
    pyproject, cfg, setup = _toml(tree), _ini(tree, "setup.cfg"), _setup_arguments(tree)
    project, tool = _table(pyproject, "project"), _table(pyproject, "tool")
    poetry, flit = _table(tool, "poetry"), _table(tool, "flit", "metadata")
    needed = [
        project.get("dependencies"),
        [
            name
            for name, how in _table(poetry, "dependencies").items()
            if "optional" not in str(how)
        ],
        flit.get("requires"),
        _table(cfg, "options").get("install_requires"),
        setup.get("install_requires"),
    ]
    groups = [
        *_table(project, "optional-dependencies").items(),
        *_table(pyproject, "dependency-groups").items(),
        *((name, [*_table(g, "dependencies")]) for name, g in _table(poetry, "group").items()),
        ("dev", [*_table(poetry, "dev-dependencies"), *_table(poetry, "dependencies")]),
        ("dev", _table(tool, "uv").get("dev-dependencies")),
        *_table(tool, "pdm", "dev-dependencies").items(),
        *_table(tool, "hatch", "envs").items(),
        *_table(flit, "requires-extra").items(),
        *_table(cfg, "options.extras_require").items(),
        *_table(setup, "extras_require").items(),
        ("test", [setup.get("tests_require"), _table(cfg, "options").get("tests_require")]),
        ("tox", _table(_ini(tree, "tox.ini"), "testenv").get("deps")),
        ("tox", _table(tool, "tox", "env_run_base").get("deps")),
        *((path, tree.text(path)) for path in sorted(tree) if _REQUIREMENTS_FILE.fullmatch(path)),
    ]
    groups.sort(key=lambda named: not _FOR_TESTS.search(str(named[0])))
    sources = (project, poetry, _table(cfg, "metadata"), setup)

    def field(name: str, pattern: str) -> str:
        given = (str(source.get(name, "")) for source in sources)
        return next((text for text in given if re.fullmatch(pattern, text)), "")

    return Metadata(
        field("name", r"[A-Za-z0-9][\w.-]*"),
        field("version", r"\d[\w.]*") or "1.0.0",
        [*_lines(needed)],
        [*_lines([group for _, group in groups])],
    )


def pytest_options(tree: Tree) -> tuple[str, ...]:
    """Those of its `addopts` that say how tests are imported, or which marks to leave out."""
    tool = _table(_toml(tree), "tool", "pytest")
    sections = (
        *(_table(_ini(tree, path), "pytest") for path in ("pytest.ini", "tox.ini")),
        *(tool, _table(tool, "ini_options"), _table(_ini(tree, "setup.cfg"), "tool:pytest")),
    )
    given = " ".join(_lines([section.get("addopts") for section in sections]))
    options = ["--import-mode=importlib"] if re.search("import-mode.importlib", given) else []
    if left_out := _MARKS_LEFT_OUT.search(given):
        options.append(f"-m={left_out[1]}")
    return tuple(options)


def _table(value: Any, *keys: str) -> dict[Any, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (line.partition("#")[0].strip(" \\\t") for line in value.splitlines())
    elif isinstance(value, dict):
        yield from _lines([value.get("dependencies"), value.get("extra-dependencies")])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _lines(item)


def _text(tree: Tree, path: str) -> str:
    return tree.text(path).removeprefix("\ufeff")


def _toml(tree: Tree) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(_text(tree, "pyproject.toml"))
    return {}


def _ini(tree: Tree, path: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(_text(tree, path))
    return {name: dict(section) for name, section in parser.items()}


def _setup_arguments(tree: Tree) -> dict[str, Any]:
    """The literal parts of the keywords in `setup.py`, and of the variables that they name."""
    nodes = list(ast.walk(parse_or_none(_text(tree, "setup.py")) or ast.Pass()))
    variables = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }

    def value(node: ast.AST | None, unseen: frozenset[str] = frozenset(variables)) -> Any:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name) if name in unseen and len(variables) - len(unseen) < 3:
                return value(variables[name], unseen - {name})
            case ast.List(items) | ast.Tuple(items):
                return [value(item, unseen) for item in items]
            case ast.BinOp(left, _, right):
                return [value(left, unseen), value(right, unseen)]
            case ast.Dict(keys, values):
                return {str(value(k, unseen)): value(v, unseen) for k, v in zip(keys, values)}
        return None

    calls = (
        n
        for n in nodes
        if isinstance(n, ast.Call) and re.search("setup$|^dict$", ast.unparse(n.func))
    )
    return {k.arg: value(k.value) for call in calls for k in call.keywords if k.arg}
