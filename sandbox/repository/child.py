"""What a child does: confine itself, then run a script or tests within a repository."""

import _imp
import builtins
import linecache
import marshal
import os
import random
import site
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any, NoReturn

from code_review_env.sandbox import protocol
from code_review_env.sandbox.repository import testing
from code_review_env.sandbox.repository.confining import confine

CHANNEL, _RULESET = testing.CHANNEL, 4
_TRACING = ("sys.settrace", "sys.setprofile", "sys.monitoring.register_callback")


def prepare() -> None:
    """In the fork server: what every child would otherwise do for itself."""
    site.setquit()
    random.seed(0)
    vars(builtins)["__probes__"] = testing.PROBES
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    for name in ("chmod", "utime", "fchmod"):
        _harmless_in_scratch(name)


def run(channel: int, output: int, ruleset: int) -> NoReturn:
    status = 1
    try:
        _keep_only({1: output, 2: output, CHANNEL: channel, _RULESET: ruleset})
        os.write(CHANNEL, protocol.header(protocol.CHILD, os.getpid()))
        with open(CHANNEL, "rb", closefd=False) as stream:
            size = protocol.read_header(stream.read(protocol.HEADER_BYTES))[1]
            job = marshal.loads(stream.read(size))
        confine(job.pop("confinement"), _RULESET)
        os.write(CHANNEL, protocol.READY)
        _enter(job)
        status = testing.run(job) if job["tests"] else _run_script(job["code"])
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(BaseException):
            sys.stdout.flush()  # which the code may have replaced with one that buffers
        os._exit(status)


def _keep_only(wanted: dict[int, int]) -> None:
    above = max(wanted.values()) + _RULESET + 1
    moved = {target: os.dup2(fd, above + target) for target, fd in wanted.items()}
    for target, fd in moved.items():
        os.dup2(fd, target)
    os.closerange(_RULESET + 1, above + _RULESET + 1)


def _enter(job: dict[str, Any]) -> None:
    os.chdir(job["tree"])
    tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = job["scratch"]
    tempfile._get_candidate_names().rng.seed(0)  # type: ignore[attr-defined]
    sys.path[:0] = job["import_path"]
    sys.argv = [testing.FILENAME]
    if shadowed := job["shadowed"]:
        for name in [name for name in sys.modules if name.partition(".")[0] in shadowed]:
            del sys.modules[name]
    _load_compiled_modules(job["tree"] + "/", job["bytecode"], job.pop("overlay"))
    if (code := job["code"]) is not None:
        lines = code.splitlines(keepends=True)
        linecache.cache[testing.FILENAME] = (len(code), None, lines, testing.FILENAME)
    if not job["traceable"]:
        sys.addaudithook(_refuse_tracing)


def _load_compiled_modules(tree: str, bytecode: str, overlay: dict[str, bytes]) -> None:
    bundle = os.open(bytecode, os.O_RDONLY)
    start = int.from_bytes(os.read(bundle, 4)) + 4
    places = marshal.loads(os.read(bundle, start - 4))
    from_source = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = os.path.abspath(loader.path).removeprefix(tree)
        if path not in overlay and path not in places:
            return from_source(loader, name)
        compiled = overlay.get(path) or os.pread(bundle, places[path][1], start + places[path][0])
        code: CodeType = marshal.loads(compiled)
        _imp._fix_co_filename(code, loader.path)  # type: ignore[attr-defined]
        return code

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def _refuse_tracing(event: str, arguments: tuple[object, ...]) -> None:
    if event in _TRACING:
        raise RuntimeError("a reproducer may not trace the code")


def _harmless_in_scratch(name: str) -> None:
    """The filter refuses these calls everywhere. So that `shutil.copy` works, they pass there."""
    refused: Callable[..., None] = getattr(os, name)

    def call(path: Any, *arguments: Any, **options: Any) -> None:
        place = f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
        if not f"{os.path.realpath(place)}/".startswith(f"{tempfile.tempdir}/"):
            return refused(path, *arguments, **options)
        os.lstat(place)

    setattr(os, name, call)


def _run_script(code: str) -> int:
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = testing.FILENAME
    try:
        exec(compile(code, testing.FILENAME, "exec", dont_inherit=True), vars(module))
        threading._shutdown()  # type: ignore[attr-defined]
    except SystemExit as stop:
        if not isinstance(stop.code, int | None):
            print(stop.code, file=sys.stderr)
        return int(stop.code not in (None, 0))
    except BaseException as error:
        assert error.__traceback__ is not None
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        return 1
    return 0
