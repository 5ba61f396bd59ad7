"""Reads a source's Python files without running them, and cuts definitions out whole."""

import ast
import builtins
import os
import symtable
import tokenize
import warnings
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

from code_review_env.authoring.generator.source import Definition, Source
from code_review_env.errors import UserError, quoted
from code_review_env.sandbox.modules import MODULES, TOP_MODULES

_NOT_SOURCE = ("tests", "test", "__pycache__", "build", "dist", "site-packages", "node_modules")
_UNREPEATABLE = frozenset(("random", "secrets", "time", "uuid", "socket", "tempfile", "shutil"))


class Unusable(Exception):
    """Why something yields no tasks. The first argument is the reason, for the summary."""


def find_files(source: str) -> dict[str, Path]:
    """Each Python file by its dotted name. `source` is a path or an installed module's name."""
    root = Path(source).expanduser()
    root = Path(os.path.abspath(root if root.exists() else _installed(source)))
    if root.is_file():
        return {root.stem: root}
    files = {}
    for folder, subfolders, names in os.walk(root):
        is_environment = "pyvenv.cfg" in names
        subfolders[:] = [
            s for s in subfolders if s not in _NOT_SOURCE and s[0] != "." and not is_environment
        ]
        for path in (Path(folder, name) for name in names):
            if path.suffix.lower() == ".py" and not path.name.startswith(("test_", ".")):
                files[".".join(path.relative_to(root.parent).with_suffix("").parts)] = path
    return dict(sorted(files.items()))


def _installed(name: str) -> Path:
    """Found on the import path, but never imported."""
    parts = name.replace("-", "_").split(".")
    if parts[0] in TOP_MODULES:
        raise UserError(
            f"Submissions may import {parts[0]}, which would solve any task made of it."
        )
    folders = None
    for part in parts:
        spec = PathFinder.find_spec(part, folders) if part.isidentifier() else None
        if spec is None:
            raise UserError(f"{quoted(name)} is no file, folder or installed module.")
        folders = list(spec.submodule_search_locations or ())
    assert spec is not None
    return Path(folders[0] if folders else spec.origin or "")


def read_source(path: Path) -> Source:
    try:
        with tokenize.open(path) as file:
            return Source(file.read().rstrip() + "\n")
    except (SyntaxError, UnicodeError, OSError) as error:
        raise Unusable("not Python that can be read", str(error)) from None


class Package:
    """The files of one source, which may import from one another."""

    def __init__(self, modules: dict[str, Source]) -> None:
        self._modules = modules
        self._bindings = {
            name: {bound: node for node in source.tree.body for bound in _bound_names(node)}
            for name, source in modules.items()
        }

    def is_own(self, module: str, node: ast.AST) -> bool:
        return isinstance(node, ast.ImportFrom) and self._sibling(module, node) is not None

    def cut(self, module: str, names: list[str], optional: set[str]) -> str:
        """Code that defines `names` and all that they need, and as much of `optional` as can be."""
        pieces: dict[str, str] = {}
        for name in names:
            self._gather(module, name, pieces)
        for name in sorted(optional):
            try:
                self._gather(module, name, attempt := dict(pieces))
                pieces = attempt
            except Unusable:
                continue
        texts = list(dict.fromkeys(filter(None, pieces.values())))
        imports = sorted(t for t in texts if t.startswith(("import ", "from ")))
        future = [
            t for t in ("from __future__ import annotations",) if t in self._modules[module].text
        ]
        blocks = ["\n".join(future + imports), *(t for t in texts if t not in imports)]
        return "\n\n\n".join(filter(None, blocks)) + "\n"

    def _gather(self, module: str, name: str, pieces: dict[str, str]) -> None:
        if name in pieces:
            return
        node = self._bindings[module].get(name)
        if node is None:
            if hasattr(builtins, name):
                return
            raise Unusable("needs a name that can't be found", name)
        if isinstance(node, ast.Import | ast.ImportFrom):
            return self._gather_import(module, name, node, pieces)
        pieces[name] = ""  # for definitions that refer to one another
        text = _without_docstring(self._modules[module], node)
        for inner in ast.walk(node):
            if isinstance(inner, ast.Import | ast.ImportFrom):
                _require_available(inner)
        for needed in _global_names(text):
            self._gather(module, needed, pieces)
        del pieces[name]  # so that it follows what it needs
        pieces[name] = text

    def _gather_import(
        self, module: str, name: str, node: ast.Import | ast.ImportFrom, pieces: dict[str, str]
    ) -> None:
        alias = next(a for a in node.names if (a.asname or a.name).partition(".")[0] == name)
        if isinstance(node, ast.Import):
            single: ast.Import | ast.ImportFrom = ast.Import([alias])
        elif (sibling := self._sibling(module, node)) and not alias.asname:
            return self._gather(self._home(sibling, name), name, pieces)
        else:
            single = ast.ImportFrom(node.module, [alias], node.level)
        _require_available(single)
        pieces[name] = ast.unparse(single)

    def _home(self, module: str, name: str) -> str:
        """A package often passes on names from its modules, with `import *` too."""
        node = self._bindings[module].get(name)
        if node is not None and not self.is_own(module, node):
            return module
        homes = (
            m for m, names in self._bindings.items() if isinstance(names.get(name), Definition)
        )
        if home := next(homes, None):
            return home
        raise Unusable("needs a name that can't be found", name)

    def _sibling(self, module: str, node: ast.ImportFrom) -> str | None:
        if not node.level and node.module in MODULES:
            return None
        base = module.split(".")[: -node.level] if node.level else []
        dotted = ".".join(filter(None, [*base, node.module]))
        endings = (f".{dotted}", f".{dotted}.__init__")
        return next((name for name in self._modules if f".{name}".endswith(endings)), None)


def _require_available(node: ast.Import | ast.ImportFrom) -> None:
    names = [a.name for a in node.names] if isinstance(node, ast.Import) else [node.module or "."]
    for name in names:
        if name not in MODULES or (isinstance(node, ast.ImportFrom) and node.level):
            raise Unusable("needs a module that the sandbox doesn't have", name)
        if name in _UNREPEATABLE:
            raise Unusable("depends on the clock, chance or the system", name)


def _bound_names(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(name, asname):
            yield (asname or name).partition(".")[0]
        case ast.Name(name, ast.Store()):
            yield name
        case ast.If(ast.Compare(ast.Name("__name__"))) | ast.comprehension() | ast.AugAssign():
            return
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _bound_names(child)


def _global_names(code: str) -> list[str]:
    def within(table: symtable.SymbolTable) -> Iterator[str]:
        yield from (
            s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()
        )
        for child in table.get_children():
            yield from within(child)

    try:
        with warnings.catch_warnings(action="ignore"):
            return sorted(set(within(symtable.symtable(code, "", "exec"))))
    except SyntaxError as error:
        raise Unusable("not Python that can be read", str(error)) from None


def _without_docstring(source: Source, node: ast.stmt) -> str:
    """The description is shown apart from the code."""
    start, end, _ = source.replace_lines(node)
    text = source.text[start:end]
    if isinstance(node, Definition) and ast.get_docstring(node) and len(node.body) > 1:
        cut = source.replace_lines(node.body[0])
        text = source.text[start : cut.start] + source.text[cut.end : end].lstrip("\n")
    return text.rstrip()
