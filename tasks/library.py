"""The packs that a server or command can play: the built-in ones and the user's."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path

from code_review_env.errors import NotFound, quoted, unknown
from code_review_env.tasks.loading import PackError, index_pack, load_pack
from code_review_env.tasks.pack import Entry, Pack

BUILT_IN = ("classic", "synth")
_FOLDER = Path(__file__).parent / "packs"
_loaded: dict[str, Pack] = {}
_loading = threading.Lock()


def _built_in(name: str) -> Pack:
    """Loaded on first use."""
    if name not in _loaded:
        with _loading:
            if name not in _loaded:
                folder = _FOLDER / name
                written = folder / "tasks.jsonl.xz"
                _loaded[name] = index_pack(name, written) if written.exists() else load_pack(folder)
    return _loaded[name]


def open_pack(name_or_path: str | os.PathLike[str]) -> Pack:
    """A built-in pack by name, or the pack at a path. Never give it a client's input."""
    if name_or_path in BUILT_IN:
        return _built_in(str(name_or_path))
    path = Path(name_or_path).expanduser()
    if not path.exists():
        raise PackError(f"{path}: no such file or folder. Built in: {', '.join(BUILT_IN)}.")
    return load_pack(path)


class Library:
    """Looks packs up by name only, so that no request can name a path."""

    def __init__(self, packs: Iterable[Pack] = ()) -> None:
        self._packs: dict[str, Pack] = {}
        for pack in packs:
            if pack.name in BUILT_IN and pack is _built_in(pack.name):
                continue
            if pack.name in self.names:
                raise PackError(f"Two packs are named {pack.name}. Rename one file or folder.")
            self._packs[pack.name] = pack

    @property
    def names(self) -> list[str]:
        return [*BUILT_IN, *self._packs]

    def entry(self, pack: Pack, task_id: str) -> Entry:
        """Like `pack[task_id]`, but the error says so if another pack has the task."""
        if task_id not in pack:
            for name in self.names:
                if task_id in self[name]:
                    raise NotFound(
                        f"Unknown task_id in pack {pack.name}: {quoted(task_id)}. "
                        f"It is in pack {name}: ask for that pack."
                    )
        return pack[task_id]

    def __getitem__(self, name: str) -> Pack:
        if name in BUILT_IN:
            return _built_in(name)
        if name not in self._packs:
            raise NotFound(unknown("pack", name, self.names))
        return self._packs[name]
