"""The packs that a server or command can play: the built-in ones and the user's."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path

from code_review_env.errors import NotFound, quoted, unknown
from code_review_env.tasks.loading import (
    PackError,
    index_pack,
    is_pack_file,
    load_pack,
    pack_name,
    read_entries,
)
from code_review_env.tasks.pack import Entry, Pack
from code_review_env.tasks.remote import fetched, is_url

BUILT_IN = ("classic", "synth", "projects")
# Users had packs before these were built in, and a user's pack of such a name still wins.
_LATECOMERS = ("projects",)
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


def open_pack(name_or_path: str | os.PathLike[str], to_play: bool = True) -> Pack:
    """A built-in pack by name, or the pack at a path or URL. Never give it a client's input."""
    if name_or_path in BUILT_IN and not _is_a_users_folder(str(name_or_path)):
        return _built_in(str(name_or_path))
    path = fetched(str(name_or_path)) if is_url(name_or_path) else Path(name_or_path).expanduser()
    if not path.exists():
        raise PackError(f"{path}: no such file or folder. Built in: {', '.join(BUILT_IN)}.")
    return load_pack(path) if to_play else Pack(pack_name(path), read_entries(path))


def _is_a_users_folder(name: str) -> bool:
    return name in _LATECOMERS and any(map(is_pack_file, Path(name).glob("*")))


class Library:
    """Looks packs up by name only, so that no request can name a path."""

    def __init__(self, packs: Iterable[Pack] = ()) -> None:
        self._packs: dict[str, Pack] = {}
        for pack in packs:
            if pack.name in BUILT_IN and pack is _built_in(pack.name):
                continue
            if pack.name in self._packs or pack.name in set(BUILT_IN) - set(_LATECOMERS):
                raise PackError(f"Two packs are named {pack.name}. Rename one file or folder.")
            self._packs[pack.name] = pack

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*BUILT_IN, *self._packs]))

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
        if name in self._packs:
            return self._packs[name]
        if name not in BUILT_IN:
            raise NotFound(unknown("pack", name, self.names))
        return _built_in(name)
