"""What each Python of a run does as it starts, through a .pth file. It imports next to nothing."""

from __future__ import annotations

import _imp
import builtins
import marshal
import os
import site
import sys

from code_review_env.sandbox.plain.inside import probes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

FIRST = "FIRST_PROCESS_OF_THE_RUN"  # a variable that only it has
READY = b"+"
_CHANNEL = 3

# Bound now, since tests replace them.
_open, _pread, _close, _stat, _abspath = os.open, os.pread, os.close, os.stat, os.path.abspath
_has_begun = False


def read(name: str) -> Any:
    with open(f"{sys.prefix}/{name}", "rb") as file:
        return marshal.loads(file.read())


def begin() -> None:
    global _has_begun
    if _has_begun:  # `site` reads a virtual environment's .pth files twice
        return
    _has_begun, settings = True, read("settings")
    modules = _Modules(settings)
    modules.serve_imports()
    if modules.is_overlaid(sys.argv[0]):
        sys.addaudithook(modules.serve_script)
    vars(builtins)["__probes__"] = probes.Shared(settings["probes"])
    if not settings["traceable"]:
        from code_review_env.sandbox.common.refusals import refuse_tracing

        refuse_tracing()
    sys.path += settings["import_path"]
    if os.environ.pop(FIRST, None):
        _begin_the_run(settings)
    for folder in settings["site_folders"]:
        site.addsitedir(folder)  # for its .pth files


def _begin_the_run(settings: dict[str, Any]) -> None:
    standard, sys.path = sys.path, sys.path[: -len(settings["import_path"])]
    import random
    import tempfile

    random.seed(0)
    tempfile._get_candidate_names().rng.seed(0)  # type: ignore[attr-defined]
    if not settings["probes"]:  # and so no namespaces
        import mimetypes

        from code_review_env.sandbox.common.refusals import pass_in_scratch

        mimetypes.knownfiles.clear()  # they can be seen, and not read
        tempfile.tempdir = os.environ["TMPDIR"]
        pass_in_scratch()
    sys.path = standard
    os.set_inheritable(_CHANNEL, False)
    if settings["is_quiet"]:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        os.close(nowhere)
    os.write(_CHANNEL, READY)  # from here on, a failure is the code's


class _Bundle:
    """See `checkout.bundle`. It keeps no descriptor, which the code might close."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._start = int.from_bytes(self._read(4, 0), "big") + 4
        self.places = marshal.loads(self._read(self._start - 4, 4))

    def get(self, path: str) -> bytes:
        offset, size = self.places.get(path, (0, 0))
        return self._read(size, self._start + offset) if size else b""

    def _read(self, size: int, offset: int) -> bytes:
        fd = _open(self._path, os.O_RDONLY)
        try:
            return _pread(fd, size, offset)
        finally:
            _close(fd)


class _Modules:
    """The tree's modules come from the overlay or ready compiled, unless the run edits them."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._tree, self._date = f"{settings['tree']}/", settings["date"]
        self._overlay, self._head = _Bundle(f"{sys.prefix}/overlay"), _Bundle(settings["bytecode"])

    def is_overlaid(self, file: str) -> bool:
        return file.endswith(".py") and self._within(file) in self._overlay.places

    def serve_imports(self) -> None:
        loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
        from_source = loader.get_code
        loader.get_code = lambda it, name: self._code(it.path) or from_source(it, name)

    def serve_script(self, event: str, arguments: tuple[Any, ...]) -> None:
        """For `python FILE`, which asks no loader."""
        if event == "cpython.run_file" and (code := self._code(arguments[0])):
            main = sys.modules["__main__"]
            main.__file__ = arguments[0]
            exec(code, vars(main))
            sys.exit()

    def _within(self, file: str) -> str:
        path = _abspath(file)
        return path[len(self._tree) :] if path.startswith(self._tree) else ""

    def _code(self, file: str) -> CodeType | None:
        path = self._within(file)
        # What is ready compiled has its assertions, which `python -O` must leave out.
        compiled = self._overlay.get(path) or (not sys.flags.optimize and self._head.get(path))
        if not compiled or _stat(file).st_mtime != self._date:
            return None
        code: CodeType = marshal.loads(compiled)
        _imp._fix_co_filename(code, os.fspath(file))  # type: ignore[attr-defined]
        return code
