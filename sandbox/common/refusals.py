"""Within a run: what is refused beyond the kernel's rules, and what only seems to be allowed."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_TRACING = ("sys.settrace", "sys.setprofile", "sys.monitoring.register_callback")


def refuse_tracing() -> None:
    def hook(event: str, arguments: tuple[object, ...]) -> None:
        if event in _TRACING:
            raise RuntimeError("a reproducer may not trace the code")

    sys.addaudithook(hook)


def pass_in_scratch() -> None:
    """The filter refuses these calls everywhere. So that `shutil.copy` works, they pass there."""
    for name in ("chmod", "utime", "fchmod"):
        setattr(os, name, _harmless_in_scratch(getattr(os, name)))


def _harmless_in_scratch(refused: Callable[..., None]) -> Callable[..., None]:
    import tempfile

    def call(path: Any, *arguments: Any, **options: Any) -> None:
        place = f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
        if not f"{os.path.realpath(place)}/".startswith(f"{tempfile.tempdir}/"):
            return refused(path, *arguments, **options)
        os.lstat(place)

    return call
