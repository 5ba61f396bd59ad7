"""A project that lies in a folder of its repository."""

import posixpath
import re
from collections.abc import Iterable, Mapping

from code_review_env.repositories.layout import with_folders
from code_review_env.repositories.packaging_files import read_text
from code_review_env.repositories.snapshots import Tree

_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_PROJECT_SECTION = re.compile(r"(?m)^\s*\[(project|tool\.(poetry|flit)|metadata|options)\b")


def packaged(tree: Tree, roots: Iterable[str]) -> Tree:
    """With the files of a project that lies in a folder, such as `backend`, at the top too."""

    def is_a_project(folder: str) -> bool:
        toml, cfg, py = (posixpath.join(folder, name) for name in _PROJECT_FILES)
        return py in tree or any(_PROJECT_SECTION.search(read_text(tree, p)) for p in (toml, cfg))

    folders = [folder for root in roots for folder in with_folders(root)]
    found = [*filter(is_a_project, ("", *folders))]
    found += [folder for folder in folders if f"{folder}/requirements.txt" in tree]
    if not (folder := next(iter(found), "")):
        return tree
    inner = {p.removeprefix(f"{folder}/"): p for p in tree if p.startswith(f"{folder}/")}
    return renamed(tree, {path: path for path in tree} | inner)


def renamed(tree: Tree, paths: Mapping[str, str]) -> Tree:
    """`paths` gives each file's old path by its new one."""
    by_id = {tree.ids[old]: old for old in paths.values()}
    return Tree({new: tree.ids[old] for new, old in paths.items()}, lambda id_: tree[by_id[id_]])
