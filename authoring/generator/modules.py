"""Reads a source's Python files without running them, and cuts definitions out whole."""

import ast
import builtins
import os
import symtable
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from code_review_env.authoring.generator.source import Definition, Source
from code_review_env.errors import UserError, quoted
from code_review_env.sandbox.one_file.modules import MODULES, TOP_MODULES

_NOT_SOURCE = ("tests", "test", "__pycache__", "build", "dist", "site-packages", "node_modules")
_UNREPEATABLE = frozenset(("random", "secrets", "time", "uuid", "socket", "tempfile", "shutil"))
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError", "Exception")
_FUTURE = "from __future__ import annotations"

_Import = ast.Import | ast.ImportFrom


class _Piece(NamedTuple):
    module: str
    text: str


_Pieces = dict[str, _Piece]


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
        self._bindings = {name: self._bind(name) for name in modules}

    def _bind(self, module: str) -> dict[str, ast.stmt]:
        bindings: dict[str, ast.stmt] = {}
        for node in self._modules[module].tree.body:
            bindings |= dict.fromkeys(_bound_names(node), node)
            for inner in self._imports_that_run(module, node):
                bindings |= dict.fromkeys(_bound_names(inner), inner)
        return bindings

    def _imports_that_run(self, module: str, node: ast.stmt) -> list[_Import]:
        """Of a `try` that falls back on ImportError: those of the branch that the sandbox takes."""
        if not (isinstance(node, ast.Try) and (fallback := _fallback(node))):
            return []
        tried = [inner for inner in node.body if isinstance(inner, _Import)]
        if all(self._can_import(module, inner) for inner in tried):
            return tried
        return [inner for inner in fallback.body if isinstance(inner, _Import)]

    def _can_import(self, module: str, node: _Import) -> bool:
        if isinstance(node, ast.ImportFrom) and node.level:
            return bool(self._sibling(module, node.module, node.level))
        return all(name in MODULES or self._sibling(module, name) for name in _imported(node))

    def is_own(self, module: str, node: ast.AST) -> bool:
        return isinstance(node, ast.ImportFrom) and bool(
            self._sibling(module, node.module, node.level)
        )

    def cut(self, module: str, names: list[str], optional: set[str]) -> str:
        """Code that defines `names` and all that they need, and as much of `optional` as can be."""
        pieces: _Pieces = {}
        for name in names:
            self._gather(module, name, pieces)
        for name in sorted(optional):
            self._gather_if_possible(module, name, pieces)
        texts = list(dict.fromkeys(piece.text for piece in pieces.values() if piece.text))
        imports = sorted(t for t in texts if t.startswith(("import ", "from ")))
        homes = {module, *(piece.module for piece in pieces.values())}
        future = [_FUTURE] if any(_FUTURE in self._modules[home].text for home in homes) else []
        blocks = ["\n".join(future + imports), *(t for t in texts if t not in imports)]
        return "\n\n\n".join(filter(None, blocks)) + "\n"

    def _gather_if_possible(self, module: str, name: str, pieces: _Pieces) -> None:
        with suppress(Unusable):
            self._gather(module, name, attempt := dict(pieces))
            pieces.clear()
            pieces.update(attempt)

    def _gather(self, module: str, name: str, pieces: _Pieces) -> None:
        node = self._bindings[module].get(name)
        if node is None:
            if name in pieces or hasattr(builtins, name) or name == "__name__":
                return
            raise Unusable("needs a name that can't be found", name)
        if isinstance(node, _Import):
            return self._gather_import(module, name, node, pieces)
        if name in pieces and pieces[name].module == module:
            return
        text = _without_docstring(self._modules[module], node)
        if name in pieces:
            return _add(pieces, name, _Piece(module, text))
        pieces[name] = _Piece(module, "")  # for definitions that refer to one another
        _require_imports(node)
        future = f"{_FUTURE}\n" if _FUTURE in self._modules[module].text else ""
        at_run_time = _global_names(future + text)
        for needed in _global_names(text):
            if needed in at_run_time:
                self._gather(module, needed, pieces)
            else:
                self._gather_if_possible(module, needed, pieces)
        self._gather_attributes(module, node, pieces)
        del pieces[name]  # so that it follows what it needs
        pieces[name] = _Piece(module, text)

    def _gather_import(self, module: str, name: str, node: _Import, pieces: _Pieces) -> None:
        alias = _alias_of(name, node)
        if self._module_named(module, [name]):
            pieces["SimpleNamespace"] = _Piece(module, "from types import SimpleNamespace")
            return _add(pieces, name, _Piece(module, f"{name} = SimpleNamespace()"))
        if isinstance(node, ast.Import):
            single: _Import = ast.Import([alias])
        elif sibling := self._sibling(module, node.module, node.level):
            self._gather(self._home(sibling, alias.name), alias.name, pieces)
            if alias.name != name:
                _add(pieces, name, _Piece(module, f"{name} = {alias.name}"))
            return
        else:
            single = ast.ImportFrom(node.module, [alias], node.level)
        _require_available(single)
        pieces.setdefault(ast.unparse(single), _Piece(module, ast.unparse(single)))

    def _gather_attributes(self, module: str, node: ast.stmt, pieces: _Pieces) -> None:
        """A sibling module becomes a namespace, which holds what the code takes from it."""
        dotted = {ast.unparse(n) for n in ast.walk(node) if isinstance(n, ast.Attribute)}
        for path in sorted(dotted):
            *owner, name = path.split(".")
            if owner[0] not in pieces or not (sibling := self._module_named(module, owner)):
                continue
            value = "SimpleNamespace()"
            if not self._module_named(module, [*owner, name]):
                self._gather(self._home(sibling, name), value := name, pieces)
            _add(pieces, path, _Piece(module, f"{path} = {value}"))

    def _module_named(self, module: str, path: list[str]) -> str | None:
        """The sibling that a dotted name in `module` stands for, if it is one."""
        name, *rest = path
        node = self._bindings[module].get(name)
        if not isinstance(node, _Import):
            return None
        alias = _alias_of(name, node)
        if isinstance(node, ast.Import):
            return self._sibling(module, ".".join([alias.name if alias.asname else name, *rest]))
        if not node.level and node.module in MODULES:
            return None
        # `from package import x` takes the package's own `x` before a module of that name.
        package = self._sibling(module, node.module, node.level)
        own = self._bindings[package].get(alias.name) if package else None
        if own and not (isinstance(own, ast.ImportFrom) and own.module in (None, node.module)):
            return None
        dotted = ".".join(filter(None, [node.module, alias.name, *rest]))
        return self._sibling(module, dotted, node.level)

    def _home(self, module: str, name: str) -> str:
        """A package often passes on names from its modules, with `import *` too."""
        seen = set()
        while (node := self._bindings[module].get(name)) and module not in seen:
            seen.add(module)
            if not isinstance(node, ast.ImportFrom) or _alias_of(name, node).name != name:
                return module
            if not (sibling := self._sibling(module, node.module, node.level)):
                return module
            module = sibling
        homes = (
            m for m, names in self._bindings.items() if isinstance(names.get(name), Definition)
        )
        if home := next(homes, None):
            return home
        raise Unusable("needs a name that can't be found", name)

    def _sibling(self, module: str, imported: str | None, level: int = 0) -> str | None:
        if not level and (imported or "").partition(".")[0] in TOP_MODULES:
            return None
        base = module.split(".")[:-level] if level else []
        dotted = ".".join(filter(None, [*base, imported]))
        endings = (f".{dotted}", f".{dotted}.__init__")
        return next((name for name in self._modules if f".{name}".endswith(endings)), None)


def _add(pieces: _Pieces, name: str, piece: _Piece) -> None:
    if pieces.setdefault(name, piece).text != piece.text:
        raise Unusable("needs a name that two modules define differently", name)


def _alias_of(name: str, node: _Import) -> ast.alias:
    return next(a for a in node.names if (a.asname or a.name).partition(".")[0] == name)


def _imported(node: _Import) -> list[str]:
    return [a.name for a in node.names] if isinstance(node, ast.Import) else [node.module or "."]


def _fallback(node: ast.Try) -> ast.ExceptHandler | None:
    """The handler that lets the code go on without a module."""
    for handler in node.handlers:
        if handler.type is None or _catches_import_error(handler.type):
            return None if isinstance(handler.body[-1], ast.Raise) else handler
    return None


def _catches_import_error(node: ast.AST) -> bool:
    return any(isinstance(n, ast.Name) and n.id in _IMPORT_ERRORS for n in ast.walk(node))


def _require_imports(node: ast.AST, optional: bool = False) -> None:
    if isinstance(node, _Import):
        return _require_available(node, optional)
    guarded: list[ast.stmt] = []
    match node:
        case ast.Try() if _fallback(node):
            guarded = node.body
        case ast.With([ast.withitem(ast.Call(called) as call)]) if _catches_import_error(call):
            guarded = node.body if ast.unparse(called).endswith("suppress") else []
    for child in ast.iter_child_nodes(node):
        _require_imports(child, optional or child in guarded)


def _require_available(node: _Import, optional: bool = False) -> None:
    for name in _imported(node):
        if name not in MODULES or (isinstance(node, ast.ImportFrom) and node.level):
            if not optional:
                raise Unusable("needs a module that the sandbox doesn't have", name)
        elif name in _UNREPEATABLE:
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
