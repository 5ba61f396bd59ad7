"""Trees of files with no history, and the archive in which a pack keeps a repository's."""

import hashlib
import json
import os
import posixpath
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path

import zstandard
from cachetools import LRUCache, cached

from code_review_env.errors import UserError, quoted
from code_review_env.sandbox import SandboxError

_ID_BYTES = 20
_NO_ID = bytes(_ID_BYTES)
_MOST_OBJECT_BYTES = 16 << 20
_CACHED_BYTES = 8 << 20
_LONGEST_NAME, _LONGEST_PATH = 255, 2048  # in bytes
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError)


def object_id(data: bytes) -> str:
    """Git's own, so that a tree can be compared and stored without reading every file."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


class Tree(Mapping[str, bytes]):
    """Regular files by path. Each is read when it is asked for."""

    def __init__(self, ids: Mapping[str, str], read: Callable[[str], bytes]) -> None:
        self.ids, self._read = ids, read

    def __getitem__(self, path: str) -> bytes:
        return self._read(self.ids[path])

    def __contains__(self, path: object) -> bool:
        return path in self.ids

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def text(self, path: str) -> str:
        """Empty for a file that isn't there."""
        return self[path].decode(errors="replace") if path in self else ""

    def with_texts(self, texts: Mapping[str, str]) -> "Tree":
        return self.with_files({path: text.encode() for path, text in texts.items()})

    def with_files(self, changes: Mapping[str, bytes | None]) -> "Tree":
        """None deletes a file."""
        files = {path: data for path, data in changes.items() if data is not None}
        ids = {path: object_id(data) for path, data in files.items()}
        own = {ids[path]: data for path, data in files.items()}
        tree = Tree({**self.ids, **ids}, lambda id_: own[id_] if id_ in own else self._read(id_))
        return tree.without(changes.keys() - files.keys()) if len(files) < len(changes) else tree

    def without(self, paths: Iterable[str]) -> "Tree":
        gone = set(paths)
        return Tree({path: id_ for path, id_ in self.ids.items() if path not in gone}, self._read)

    def has_room_for(self, path: str) -> bool:
        """Whether a checkout could hold a new file there."""
        parts = path.split("/")
        if not (is_file_path(path) and path.isprintable()) or ".git" in map(str.lower, parts):
            return False
        is_below_a_file = any("/".join(parts[:n]) in self for n in range(1, len(parts)))
        return not (is_below_a_file or any(other.startswith(f"{path}/") for other in self))

    def differences(self, other: "Tree") -> list[str]:
        return sorted({path for path, _ in self.ids.items() ^ other.ids.items()})

    @cached_property
    def manifest(self) -> bytes:
        return json.dumps(self.ids, sort_keys=True, indent=0).encode()

    @cached_property
    def id(self) -> str:
        return object_id(self.manifest)


class Archive:
    """A zip file of objects, each named by its id.

    A member is the id of another, or zeros, and then a Zstandard frame that has the other's content
    as its dictionary. So a new version of a file costs little more than its changes.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._zip = zipfile.ZipFile(path)
            # Now, since a copy with a hole in it would otherwise fail in the midst of an episode.
            fits = all(part.file_size <= 2 * _MOST_OBJECT_BYTES for part in self._zip.filelist)
            is_whole = fits and self._zip.testzip() is None
        except PermissionError as error:
            raise UserError(f"{path}: {error.strerror}") from None
        except _ZIP_ERRORS:
            is_whole = False
        if not is_whole:
            raise UserError(f"{path} is damaged or cut short. Copy the pack's whole folder.")
        self.ids = frozenset(self._zip.namelist())
        self._sound_trees: set[str] = set()
        self._sound_paths: set[str] = set()
        self._sound_files: set[str] = set()

    # Tasks of one commit share their objects, and opening a pack reads those of each task.
    @cached(LRUCache(_CACHED_BYTES, lambda data: len(data) + 500), lock=threading.Lock())
    def read(self, id_: str, *, may_refer: bool = True) -> bytes:
        try:
            member = self._zip.read(id_)
            other, dictionary = member[:_ID_BYTES], None
            if other != _NO_ID and may_refer:
                dictionary = _dictionary(self.read(other.hex(), may_refer=False))
            with zstandard.ZstdDecompressor(dictionary).stream_reader(member[_ID_BYTES:]) as frame:
                data = frame.read(_MOST_OBJECT_BYTES)
        except (KeyError, zstandard.ZstdError, *_ZIP_ERRORS):
            data = None
        if data is None or object_id(data) != id_:
            raise self.damage(f"it lacks the object {id_}")
        return data

    def tree(self, id_: str) -> Tree:
        """Its paths are safe to write below a folder, and each has an object."""
        try:
            ids = json.loads(self.read(id_))
        except (ValueError, RecursionError):
            ids = None
        if id_ not in self._sound_trees:
            if not (isinstance(ids, dict) and {*map(type, ids.values())} <= {str}):
                raise self.damage(f"the object {id_} is not a tree")
            self._check(ids)
            self._sound_trees.add(id_)
        return Tree(ids, self.read)

    def verify(self, *trees: str) -> None:
        """Reads their files, since only that shows an object to be what its id says."""
        for tree in map(self.tree, trees):
            for id_ in sorted({*tree.ids.values()} - self._sound_files):
                self.read(id_)
                self._sound_files.add(id_)

    def damage(self, what: str) -> "DamagedArchive":
        return DamagedArchive(f"The archive {self.path.name} is damaged: {what}.")

    def _check(self, ids: Mapping[str, str]) -> None:
        if not self.ids.issuperset(ids.values()):
            path = next(path for path, id_ in ids.items() if id_ not in self.ids)
            raise self.damage(f"it lacks the object {quoted(ids[path])}, for {quoted(path)}")
        # A repository's trees have nearly the same paths.
        for path in sorted(ids.keys() - self._sound_paths):
            if not is_file_path(path):
                raise self.damage(f"a tree has the path {quoted(path)}, which no checkout can hold")
            self._sound_paths.add(path)
        for folder in {path.rpartition("/")[0] for path in ids}:
            while folder:
                if folder in ids:
                    raise self.damage(f"a tree has {quoted(folder)} as a file and as a folder")
                folder = posixpath.dirname(folder)


class DamagedArchive(SandboxError):
    """A fault of the server, and never the agent's. Clients read it, so it names no folder."""


def stays_inside(path: str) -> bool:
    return not (path.startswith("/") or "\0" in path or ".." in path.split("/"))


def is_file_path(path: str) -> bool:
    try:
        encoded = path.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return False
    names_fit = all(0 < len(name) <= _LONGEST_NAME and name != b"." for name in encoded.split(b"/"))
    return names_fit and len(encoded) <= _LONGEST_PATH and stays_inside(path)


def archive_path(folder: Path, repo: str) -> Path:
    return folder / "snapshots" / f"{repo}.zip"


def open_archive(path: Path) -> Archive:
    """Shared, until the file is replaced."""
    try:
        return _opened(path, path.stat().st_mtime_ns, os.getpid())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Copy the pack's whole folder.") from None


@lru_cache(maxsize=128)
def _opened(path: Path, version: int, process: int) -> Archive:
    return Archive(path)


def write_archive(path: Path, trees: Iterable[Tree], others: Iterable[bytes]) -> None:
    """The same content in the same order gives the same bytes. A failure loses nothing."""
    partial = path.with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    written: set[str] = set()
    firsts: dict[str, tuple[str, bytes]] = {}

    def write(family: str, data: bytes) -> None:
        if (id_ := object_id(data)) in written:
            return
        written.add(id_)
        first_id, first = firsts.get(family, (_NO_ID.hex(), b""))
        frame = zstandard.ZstdCompressor(9, _dictionary(first) if first else None).compress(data)
        archive.writestr(zipfile.ZipInfo(id_), bytes.fromhex(first_id) + frame)
        if data:
            firsts.setdefault(family, (id_, data))

    with zipfile.ZipFile(partial, "w") as archive:
        for tree in trees:
            write("/manifest", tree.manifest)
            for name, id_ in sorted(tree.ids.items()):
                if id_ not in written:
                    write(name, tree[name])
        for data in others:
            write("/other", data)
    partial.replace(path)


def _dictionary(data: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(data, zstandard.DICT_TYPE_RAWCONTENT)
