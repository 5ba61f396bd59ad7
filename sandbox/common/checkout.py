"""A tree of files on disk, ready to be run in."""

import marshal
import os
import re
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import distributions, version
from pathlib import Path

from code_review_env.sandbox.common.access import tool_paths
from code_review_env.sandbox.common.compiler import PLAIN_DATA
from code_review_env.sandbox.common.interpreters import OUR_PYTHON, Interpreter
from code_review_env.sandbox.common.seal import Seal

DATE = 946_684_800  # of every file, so that no date tells one tree from another
_SETTINGS_FILES = "pytest.toml .pytest.toml pytest.ini .pytest.ini pyproject.toml tox.ini setup.cfg"
_SECTIONS = (b"[pytest]", b"[tool.pytest", b"[tool:pytest]")


class Checkout:
    """Lies in a folder whose name can't be guessed, and is removed with the last reference.

    `compiled` has marshalled modules by path. `roots` are the folders to import from.
    `metadata` gives the version of each distribution that should seem to be installed, and
    `entry_points` is the first one's `entry_points.txt`. With no `python`, the code runs on ours,
    under our pytest. With one, pytest is among the `dependencies`, or in the tree. With
    `has_neighbours`, its runs may read whatever else lies in `parent`.
    """

    def __init__(
        self,
        parent: Path,
        files: Mapping[str, bytes],
        compiled: Mapping[str, bytes],
        roots: Sequence[str] = ("",),
        dependencies: Path | None = None,
        metadata: Mapping[str, str] | None = None,
        old_names: bool = False,
        python: Interpreter | None = None,
        entry_points: str = "",
        has_neighbours: bool = False,
    ) -> None:
        self.has_neighbours = has_neighbours
        self.old_names, self.roots, self.dependencies = old_names, roots, dependencies
        self.python, self.has_own_pytest = python or OUR_PYTHON, python is not None
        self.home = Path(tempfile.mkdtemp(os.urandom(12).hex(), dir=parent))
        weakref.finalize(self, _remove_if_ours, self.home, os.getpid())
        self.tree, self.bytecode = self.home / "repo", self.home / "bytecode"
        self.site = extras = self.home / "site"
        site = dict(
            map(_dist_info, {**(metadata or {}), **({} if python else _tool_versions())}.items())
        )
        if entry_points and metadata:
            site[next(iter(site)).replace("/METADATA", "/entry_points.txt")] = entry_points.encode()
        made = {self.home, *_write(self.tree, files), *_write(extras, site)}
        self.bytecode.write_bytes(bundle(compiled))

        folders = [self.tree / root for root in roots]
        # A repository that is one of pytest's own dependencies must not see our copy of itself.
        lent = {} if python else tool_paths()
        self.shadowed = [name for name in lent if any((f / name).is_dir() for f in folders)]
        tools = {name: path for name, path in lent.items() if name not in self.shadowed}
        for path in tools.values():
            (extras / path.name).symlink_to(path)
        for folder in made:
            os.utime(folder, (DATE, DATE))  # and so any later change shows, however soon
        self.seal = Seal(made)
        # A file that went before the seal was made would never be missed.
        for path in [self.bytecode, *map(self.tree.joinpath, files), *map(extras.joinpath, site)]:
            path.stat()
        installed = [dependencies] if dependencies else []
        self.import_path = [*map(str, [*folders, *installed, extras])]
        self.readable = [self.home, *installed, *tools.values()]
        theirs = [e for d in distributions(path=[*map(str, installed)]) for e in d.entry_points]
        own = [e for d in distributions(path=[str(extras)]) for e in d.entry_points]
        self.commands = {e.name: e.value for e in theirs + own if e.group == "console_scripts"}
        plugins = [entry for entry in theirs if entry.group == "pytest11"]
        self.plugins = sorted(entry.module for entry in plugins)
        self.plugin_names = sorted(entry.name for entry in plugins)
        self.uses_caplog = any(b"caplog" in files[path] for path in files if path.endswith(".py"))
        # With no settings of the tree's own, pytest would look for some in the folders above.
        settings = [files.get(name, b"") for name in _SETTINGS_FILES.split()]
        self.sets_fault_handler = any(b"faulthandler" in text for text in settings)
        settings[-1] = settings[-1].replace(b"[pytest]", b"")  # which pytest 4 refuses in setup.cfg
        self.configured = any(section in text for text in settings for section in _SECTIONS)


def remove_folder(folder: Path) -> None:
    """Whatever modes and depth its contents have. Nothing may be running in it."""
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL)


def empty_folder(folder: Path) -> None:
    for entry in folder.iterdir():
        if entry.is_symlink() or not entry.is_dir():
            entry.unlink()
        else:
            remove_folder(entry)


def _remove_if_ours(folder: Path, pid: int) -> None:
    if os.getpid() == pid:  # and not a forked copy of the process that made it
        shutil.rmtree(folder, ignore_errors=True)


def _write(root: Path, files: Mapping[str, bytes]) -> set[Path]:
    """Gives the folders."""
    made = {root}
    root.mkdir()
    for name in sorted(files):
        path = root / name
        if name.startswith("/") or ".." in name.split("/"):
            raise ValueError(f"{name!r} lies outside the tree")
        if path.parent not in made:
            path.parent.mkdir(parents=True, exist_ok=True)
            made.update(root / folder for folder in Path(name).parents)
        path.write_bytes(files[name])
        os.utime(path, (DATE, DATE))
    return made


@cache
def _tool_versions() -> dict[str, str]:
    return {name: version(name) for name in ("pytest", "pluggy")}


def _dist_info(distribution: tuple[str, str]) -> tuple[str, bytes]:
    name, number = distribution
    fields = f"Metadata-Version: 2.1\nName: {name}\nVersion: {number}\n"
    return f"{re.sub(r'[-.]+', '_', name)}-{number}.dist-info/METADATA", fields.encode()


def bundle(compiled: Mapping[str, bytes]) -> bytes:
    """The size of an index, the index of each module's offset and size, and the modules."""
    places, offset = {}, 0
    for path, code in compiled.items():
        places[path] = (offset, len(code))
        offset += len(code)
    index = marshal.dumps(places, PLAIN_DATA)
    return b"".join([len(index).to_bytes(4), index, *compiled.values()])
