"""Which files a child may read and write, as a Landlock ruleset."""

import ctypes
import os
import re
import struct
import sys
import zoneinfo
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from code_review_env.sandbox.common.interpreters import OUR_PYTHON, Interpreter

# By number, since the `landlock` package has no scopes, and opens each path anew for every rule.
_CREATE_RULESET, _ADD_RULE = 444, 445
_WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
_READ = _READ_FILE | _READ_DIR
_EXECUTE, _MAKE_DEVICES, _MAKE_SOCKET, _CONTROL_DEVICES = 1, 1 << 6 | 1 << 11, 1 << 9, 1 << 15
_NEVER = _EXECUTE | _MAKE_DEVICES | _MAKE_SOCKET | _CONTROL_DEVICES
_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}  # how many there are; 16 from then on
_SIGNAL_AND_SOCKET_SCOPES = 0b11

_SYSTEM_FILES = "/dev/urandom /dev/zero /etc/ld.so.cache /usr/lib/locale /usr/share/zoneinfo"
# Where installed packages lie: ours, and perhaps a later version of the repository.
_PACKAGES = re.compile(r"(site|dist)-packages|python[\d.]*t?")
# pytest and what it imports.
TOOLS = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")

_libc = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None

Rule = tuple[int, bytes]  # an open descriptor, and Landlock's description of its rights


def syscall(number: int, *arguments: object) -> int:
    assert _libc is not None
    widened = (ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
    if (result := _libc.syscall(ctypes.c_long(number), *widened)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(result)


@cache
def abi() -> int:
    return syscall(_CREATE_RULESET, None, 0, 1)


@cache
def tool_paths() -> dict[str, Path]:
    found = {name: Path(str(spec.origin)) for name in TOOLS if (spec := find_spec(name))}
    return {n: path.parent if path.stem == "__init__" else path for n, path in found.items()}


def empty_ruleset() -> int:
    """A descriptor, which the caller closes."""
    attributes = struct.pack("QQQ", _handled(), 0, _SIGNAL_AND_SOCKET_SCOPES * (abi() >= 6))
    return syscall(_CREATE_RULESET, attributes, len(attributes), 0)


def rights_in_namespaces(writable: Iterable[str]) -> dict[str, int]:
    """By folder, where a run sees only what was mounted for it."""
    return {"/": _READ | _EXECUTE, **dict.fromkeys(writable, _handled() & ~_MAKE_DEVICES)}


def _handled() -> int:
    return (1 << _RIGHTS_BY_ABI.get(abi(), 16)) - 1


def ruleset(
    readable: Iterable[Path], scratch: Path, python: Interpreter = OUR_PYTHON, starts: bool = False
) -> int:
    """A descriptor, which the caller closes. With `starts`, that Python may be executed."""
    own: list[Rule] = []
    try:
        own += (_rule(path, _READ) for path in readable)
        own.append(_rule(scratch, _handled() & ~_NEVER))
        if starts:
            own += (_rule(p, _READ | _EXECUTE) for p in (python.executable, *_loaders()))
        fd = empty_ruleset()
        add = ctypes.PyDLL(None).syscall  # keeps the GIL, through hundreds of calls
        for _, rule in (*_system_rules(python), *own):
            add(_ADD_RULE, fd, 1, rule, 0)
        return fd
    finally:
        for opened, _ in own:
            os.close(opened)


def _rule(path: Path, rights: int) -> Rule:
    fd = os.open(path, os.O_PATH)
    if not path.is_dir():
        rights &= _EXECUTE | _READ_FILE | _WRITE_FILE | _TRUNCATE
    return fd, struct.pack("=Qi", rights, fd)


@cache
def _system_rules(python: Interpreter) -> list[Rule]:
    standard = python.stdlib
    wanted = {
        **dict.fromkeys(map(Path, [*_SYSTEM_FILES.split(), *zoneinfo.TZPATH]), _READ),
        standard: _READ_DIR,  # unless it holds no packages, and the next line allows it whole
        **{p: _READ for f in (standard, *_library_folders(python)) for p in _without_packages(f)},
        Path(os.devnull): _READ_FILE | _WRITE_FILE,
    }
    rules = []
    for path, rights in wanted.items():
        with suppress(OSError):
            rules.append(_rule(path, rights))
    return rules


@cache
def _loaders() -> set[Path]:
    """The kernel executes the dynamic loader along with a program."""
    mapped = Path("/proc/self/maps").read_text()
    return {*map(Path, re.findall(r"/\S*/ld-[^/\s]*$", mapped, re.MULTILINE))}


def _library_folders(python: Interpreter) -> set[Path]:
    """Those of the C library and of Python's own, where extension modules find theirs."""
    mapped = Path("/proc/self/maps").read_text()
    libc = re.findall(r"(/\S*)/(?:libc[.-]|ld-)\S*$", mapped, re.MULTILINE)
    return {*map(Path, libc), python.prefix / "lib"} - {Path("/usr/lib")}


def _without_packages(folder: Path) -> Iterator[Path]:
    entries = list(folder.iterdir()) if folder.is_dir() else []
    kept = [entry for entry in entries if not _PACKAGES.fullmatch(entry.name)]
    yield from [folder] if len(kept) == len(entries) else kept
