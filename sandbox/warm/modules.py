"""Within a child: loads the tree's modules from bytecode, and changes those already loaded."""

from __future__ import annotations

import _imp
import gc
import marshal
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType, GeneratorType
from typing import Any

from code_review_env.sandbox.common.compiler import own_part


class TooLate(Exception):
    """Code that an overlay changes has already had its effect."""


class Modules:
    def __init__(self, tree: str, bytecode: str) -> None:
        self._tree, self._bundle = f"{tree}/", os.open(bytecode, os.O_RDONLY)
        self._start = int.from_bytes(os.read(self._bundle, 4), "big") + 4
        self._places = marshal.loads(os.read(self._bundle, self._start - 4))
        self._overlay: dict[str, bytes] = {}
        self._loaded: dict[str, list[CodeType]] = defaultdict(list)
        self._functions: dict[object, list[FunctionType]] = defaultdict(list)
        self._ran: set[object] = set()
        self._read: set[str] = set()
        self._outdated: set[str] = set()  # files that a run with `sources` must not read
        from_source = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = os.path.abspath(loader.path)
            path = path[len(self._tree) :] if path.startswith(self._tree) else path
            compiled = self._overlay.get(path) or self._bundled(path)
            if code := _load(compiled, loader.path) if compiled else from_source(loader, name):
                self._loaded[path].append(code)
            return code

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def take_stock(self, ran: Iterable[CodeType]) -> None:
        """Once the imports are done that an overlay may come after."""
        self._ran = {*map(_place, ran)}
        for found in gc.get_objects():
            if type(found) is FunctionType:
                self._functions[_place(found.__code__)].append(found)
            elif type(found) is GeneratorType:
                self._ran.add(_place(found.gi_code))

    def note_what_is_read(self) -> None:
        def note(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "open" and not isinstance(arguments[0], int):
                # A relative path may be of any folder, so then its last part must do.
                path = os.path.normpath(os.fsdecode(arguments[0]))
                self._read.add(name := path if os.path.isabs(path) else os.path.basename(path))
                if name in self._outdated:
                    os._exit(1)

        sys.addaudithook(note)

    def stand_in(self, sources: dict[str, bytes]) -> None:
        """As if the tree held these texts. Raises TooLate, or what `compile` does."""
        self._outdated = {
            n for path in sources for n in (self._tree + path, os.path.basename(path))
        }
        if self._outdated & self._read:
            raise TooLate
        modules = ((path, text) for path, text in sources.items() if path.endswith(".py"))
        compiled = {p: marshal.dumps(compile(t, p, "exec", dont_inherit=True)) for p, t in modules}
        if compiled:
            self.lay_over(compiled, {})

    def lay_over(self, overlay: dict[str, bytes], patches: dict[str, bytes]) -> None:
        """As if these modules had been imported in place of the tree's. Raises TooLate."""
        self._overlay = overlay
        for path, compiled in overlay.items():
            for module in self._loaded.get(path, ()):
                parts = marshal.loads(patches[path]) if path in patches else [((), compiled)]
                for way, part in parts:
                    old = reduce(lambda code, at: code.co_consts[at], way, module)
                    self._replace(old, _load(part, old.co_filename))

    def _replace(self, old: CodeType, new: CodeType) -> bool:
        """Whether anything but its lines differs."""
        if old == new:
            return False
        if own_part(old) != own_part(new):
            if _place(old) in self._ran or _outside(old) != _outside(new):
                raise TooLate
        elif not sum(map(self._replace, _inner(old), _inner(new))):
            return False
        for function in self._functions.get(_place(old), ()):
            if function.__code__ is not old:  # a decorator has made a copy, or two share a line
                raise TooLate
            function.__code__ = new
        return True

    def _bundled(self, path: str) -> bytes:
        offset, size = self._places.get(path, (0, 0))
        return os.pread(self._bundle, size, self._start + offset)


def _load(compiled: bytes, filename: str) -> CodeType:
    code: CodeType = marshal.loads(compiled)
    _imp._fix_co_filename(code, filename)  # type: ignore[attr-defined]
    return code


def _place(code: CodeType) -> object:
    return code.co_filename, code.co_firstlineno, getattr(code, "co_qualname", code.co_name)


def _inner(code: CodeType) -> Iterator[CodeType]:
    return (constant for constant in code.co_consts if type(constant) is CodeType)


def _outside(code: CodeType) -> object:
    """What a decorator can have seen of a function without calling it."""
    counts = (code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount)
    docstring = [first for first in code.co_consts[:1] if type(first) is str]
    return counts, code.co_varnames[: sum(counts[1:])], code.co_flags, code.co_freevars, docstring
