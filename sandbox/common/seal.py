"""Notices when something, such as a cleaner of old files, takes from a folder that we rely on."""

import os
from collections.abc import Iterable
from pathlib import Path


class Seal:
    """Removing or adding a file changes its folder's date, so only the folders are looked at."""

    def __init__(self, folders: Iterable[str | Path]) -> None:
        self._stamps = {os.fspath(folder): _stamp(folder) for folder in folders}

    @property
    def is_intact(self) -> bool:
        return all(stamp and _stamp(folder) == stamp for folder, stamp in self._stamps.items())


def _stamp(folder: str | Path) -> tuple[int, int] | None:
    try:
        found = os.stat(folder)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns
