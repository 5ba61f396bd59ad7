"""Answers for harmless calls that seccomp would refuse. They grant nothing: the filter stays."""

from __future__ import annotations

import builtins
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ENOENT = 2
_NULL_FOR_READING, _NULL_FOR_WRITING = 0, 1  # both are the null device already

# Reading a file is refused, and no file is there. Code may be ready for either.
_NoFile = type("PermissionError", (FileNotFoundError, PermissionError), {})


class _Open:
    """An object, since a function would bind as a method where the built-in doesn't."""

    def __init__(self) -> None:
        self.__wrapped__ = io.open
        self.__name__ = self.__qualname__ = "open"

    def __call__(self, file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        try:
            return self.__wrapped__(file, mode, *args, **options)
        except PermissionError as error:
            if error.filename == os.devnull:
                null = _NULL_FOR_READING if "r" in mode else _NULL_FOR_WRITING
                return self.__wrapped__(null, mode, *args, **options)
            if "r" in mode:
                raise _NoFile(_ENOENT, "No such file in the sandbox", error.filename) from None
            raise


def install() -> None:
    """Call it once modules are loaded, so that loading them meets the real system."""
    vars(builtins)["open"] = vars(io)["open"] = _Open()
    real = os.uname()
    anonymous = os.uname_result((real.sysname, "sandbox", "0", "0", real.machine))
    vars(os)["uname"] = lambda: anonymous
    os.environ.update(HOME="/nonexistent", USER="nobody")
    if "socket" in sys.modules:
        vars(sys.modules["socket"])["gethostname"] = lambda: anonymous.nodename
    if "platform" in sys.modules:
        vars(sys.modules["platform"])["_uname_cache"] = None  # it may hold the real host's name
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = "/tmp"
