"""Packs at a URL, such as `s3://` or `hf://`. Each is read and written through a cached copy."""

import hashlib
import json
import logging
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from code_review_env.errors import UserError, quoted
from code_review_env.formatting import without_secrets
from code_review_env.repositories.dependencies import cache_folder, writing_to_the_cache
from code_review_env.repositories.snapshots import is_file_path
from code_review_env.tasks import digests
from code_review_env.tasks.digests import Digests, digest_of, is_part_of_a_pack, renew_digests
from code_review_env.tasks.files import content_suffix
from code_review_env.tasks.loading import PackError

_URL = re.compile(r"(\w+::)*[A-Za-z][\w+.-]+://")
_AT_ONCE = 8
_MOST_DIGEST_BYTES = 16 << 20

_log = logging.getLogger(__name__)

Wanted = Callable[[str], bool]  # takes a file's path within the pack


def is_url(place: object) -> bool:
    return isinstance(place, str) and bool(_URL.match(place))


def fetched(url: str) -> Path:
    """The cached copy. Only what has changed is fetched, and with no answer it serves as it is."""
    copy = _Copy(url, "packs")
    with copy.locked():
        try:
            if not copy.pull(is_part_of_a_pack):
                raise _Unreachable(f"{copy.shown}: there is no pack there.")
        except _Unreachable as error:
            if not copy.is_whole:
                raise
            _log.warning("%s The cached copy is used.", error)
    return copy.path


@contextmanager
def destination(
    place: str | Path, wanted: Wanted = lambda path: True
) -> Iterator[tuple[Path, Callable[[], None]]]:
    """Where to write a pack, and a function that makes what is written so far known.

    Of a pack at a URL, only the `wanted` files are brought here.
    """
    if not is_url(place):
        path = Path(place)
        yield path, lambda: renew_digests(path) if path.is_dir() else None
        return
    copy = _Copy(str(place), "unpublished")
    with copy.locked():
        copy.pull(wanted, keeps_new_work=True)
        yield copy.path, copy.push


class _Unreachable(PackError):
    pass


class _Copy:
    def __init__(self, url: str, kind: str) -> None:
        self._url, self.shown = url.rstrip("/"), without_secrets(url)
        name = (
            re.sub(r"[^\w.-]+", "-", self.shown.rstrip("/").rpartition("/")[2]).strip(".") or "pack"
        )
        self._home = cache_folder() / kind / hashlib.sha256(self._url.encode()).hexdigest()[:16]
        self.path, self._state = self._home / name, self._home / ".state"
        self._is_one_file = content_suffix(self.path) in (".jsonl", ".yaml", ".yml")
        # For each file, what the other side called its version, and its date here.
        self._known: dict[str, tuple[str, int]] = {}

    @property
    def is_whole(self) -> bool:
        return self._state.exists() and all(map(self._is_untouched, self._known))

    @contextmanager
    def locked(self) -> Iterator[None]:
        with writing_to_the_cache():
            self._home.mkdir(parents=True, exist_ok=True)
        with FileLock(self._home / ".lock"):
            with suppress(OSError, ValueError):
                self._known = {k: tuple(v) for k, v in json.loads(self._state.read_bytes()).items()}
            yield

    def pull(self, wanted: Wanted, keeps_new_work: bool = False) -> bool:
        """Whether there is a pack."""
        with self._remote() as (system, root):
            versions, expected = self._versions(system, root, keeps_new_work)
            if not versions and not (keeps_new_work and self._known):
                return False

            def is_current(name: str) -> bool:
                is_kept = self._local(name).exists() if keeps_new_work else self._is_untouched(name)
                return is_kept and self._known.get(name, ("",))[0] == versions[name]

            names = [n for n in versions if (not n or wanted(n)) and not is_current(n)]
            gone = self._known.keys() - versions.keys()
            if names or gone:
                self._state.unlink(missing_ok=True)
            with ThreadPoolExecutor(_AT_ONCE) as threads:
                list(threads.map(lambda n: self._get(system, root, n, expected.get(n)), names))
        for name in gone:
            self._local(name).unlink(missing_ok=True)
            del self._known[name]
        self._note({name: versions[name] for name in names})
        return True

    def push(self) -> None:
        """Rows go after the archives that they name, and the digests last."""
        if not self._is_one_file:
            renew_digests(self.path)
        files = [self.path] if self._is_one_file else self.path.rglob("*")
        found = (
            p.relative_to(self.path).as_posix().removesuffix(".") for p in files if p.is_file()
        )
        names = [
            n for n in found if not (self._is_untouched(n) or n.endswith(("lock", ".partial")))
        ]
        with self._remote() as (system, root):
            for name in sorted(
                names, key=lambda name: (name == digests.NAME, "/" not in name, name)
            ):
                target = f"{root}/{name}".rstrip("/")
                system.makedirs(target.rpartition("/")[0], exist_ok=True)
                system.put_file(str(self._local(name)), target)
            system.invalidate_cache()
            versions = self._versions(system, root, True)[0]
        self._note({name: versions.get(name, "") for name in names})

    def _versions(
        self, system: Any, root: str, of_all: bool
    ) -> tuple[dict[str, str], dict[str, str]]:
        """Of each file there, and the digests that the pack gives. A lone file has no name."""
        if self._is_one_file:
            return {"": system.ukey(root)} if system.exists(root) else {}, {}
        expected: dict[str, str] = {}
        with suppress(FileNotFoundError), system.open(f"{root}/{digests.NAME}") as file:
            try:
                expected = Digests.model_validate_json(file.read(_MOST_DIGEST_BYTES)).files
            except ValueError:
                raise PackError(f"{self.shown}: {digests.NAME} is damaged, or too new.") from None
        listed = system.find(root, detail=True) if of_all or not expected else {}
        names = {path.removeprefix(f"{root}/"): about for path, about in listed.items()}
        versions = {n: _version(about) for n, about in names.items() if is_file_path(n)}
        return versions | expected, expected

    def _get(self, system: Any, root: str, name: str, expected: str | None) -> None:
        target = self._local(name)
        partial = target.with_name(f".{target.name}.partial")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            system.get_file(f"{root}/{name}".rstrip("/"), str(partial))
        except FileNotFoundError:
            raise PackError(f"{self.shown}: it lacks {quoted(name)}. Copy all of it.") from None
        if expected and digest_of(partial) != expected:
            partial.unlink()
            raise PackError(
                f"{self.shown}: {quoted(name)} doesn't have the digest that {digests.NAME} gives. "
                "It is damaged, was changed by hand, or is being written."
            )
        partial.replace(target)

    @contextmanager
    def _remote(self) -> Iterator[tuple[Any, str]]:
        from fsspec.core import url_to_fs

        try:
            system, root = url_to_fs(self._url)
            system.invalidate_cache()
            yield system, root
        except UserError:
            raise
        except ImportError as error:
            extra = " Install code-review-env[s3]." * self._url.startswith("s3")
            raise PackError(f"{self.shown}: {str(error).rstrip('.')}.{extra}") from None
        except Exception as error:  # each kind of storage has its own
            why = without_secrets(str(error))[:300].rstrip(".") or type(error).__name__
            raise _Unreachable(f"{self.shown}: {why}.") from None

    def _local(self, name: str) -> Path:
        return self.path / name

    def _is_untouched(self, name: str) -> bool:
        path = self._local(name)
        return (
            name in self._known
            and path.exists()
            and path.stat().st_mtime_ns == self._known[name][1]
        )

    def _note(self, versions: dict[str, str]) -> None:
        self._known |= {n: (v, self._local(n).stat().st_mtime_ns) for n, v in versions.items()}
        with writing_to_the_cache():
            self._state.write_text(json.dumps(self._known))


def _version(about: dict[str, Any]) -> str:
    marks = ("size", "ETag", "etag", "blob_id", "mtime", "created", "updated")
    return " ".join(str(about[mark]) for mark in marks if mark in about)
