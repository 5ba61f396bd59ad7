"""The packaging files, as they are read for a repository that runs under the server's pytest."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from code_review_env.repositories.packaging_files import read_ini, read_toml, setup_arguments, table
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
    pyproject, cfg, setup = read_toml(tree), read_ini(tree, "setup.cfg"), setup_arguments(tree)
    project, tool = table(pyproject, "project"), table(pyproject, "tool")
    poetry, flit = table(tool, "poetry"), table(tool, "flit", "metadata")
    needed = [
        project.get("dependencies"),
        [name for name, how in table(poetry, "dependencies").items() if "optional" not in str(how)],
        flit.get("requires"),
        table(cfg, "options").get("install_requires"),
        setup.get("install_requires"),
    ]
    groups = [
        *table(project, "optional-dependencies").items(),
        *table(pyproject, "dependency-groups").items(),
        *((name, [*table(g, "dependencies")]) for name, g in table(poetry, "group").items()),
        ("dev", [*table(poetry, "dev-dependencies"), *table(poetry, "dependencies")]),
        ("dev", table(tool, "uv").get("dev-dependencies")),
        *table(tool, "pdm", "dev-dependencies").items(),
        *table(tool, "hatch", "envs").items(),
        *table(flit, "requires-extra").items(),
        *table(cfg, "options.extras_require").items(),
        *table(setup, "extras_require").items(),
        ("test", [setup.get("tests_require"), table(cfg, "options").get("tests_require")]),
        ("tox", table(read_ini(tree, "tox.ini"), "testenv").get("deps")),
        ("tox", table(tool, "tox", "env_run_base").get("deps")),
        *((path, tree.text(path)) for path in sorted(tree) if _REQUIREMENTS_FILE.fullmatch(path)),
    ]
    groups.sort(key=lambda named: not _FOR_TESTS.search(str(named[0])))
    sources = (project, poetry, table(cfg, "metadata"), setup)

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
    tool = table(read_toml(tree), "tool", "pytest")
    sections = (
        *(table(read_ini(tree, path), "pytest") for path in ("pytest.ini", "tox.ini")),
        *(tool, table(tool, "ini_options"), table(read_ini(tree, "setup.cfg"), "tool:pytest")),
    )
    given = " ".join(_lines([section.get("addopts") for section in sections]))
    options = ["--import-mode=importlib"] if re.search("import-mode.importlib", given) else []
    if left_out := _MARKS_LEFT_OUT.search(given):
        options.append(f"-m={left_out[1]}")
    return tuple(options)


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (line.partition("#")[0].strip(" \\\t") for line in value.splitlines())
    elif isinstance(value, dict):
        yield from _lines([value.get("dependencies"), value.get("extra-dependencies")])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _lines(item)
