"""Runs work on a Dask cluster whose workers share no disk, with one another or with us."""

import atexit
import hashlib
import shutil
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from code_review_env.errors import UserError

_CONNECTING_SECONDS, _SECONDS_FOR_A_WORKER = 10, 120
_MOST_KEPT_FOLDERS = 16  # on a worker

Unpack = Callable[[bytes, Path], None]


class Parcel(NamedTuple):
    """What some work needs on disk. Dask takes it to each worker that gets any of that work."""

    name: str
    data: Any  # Dask's future of the bytes
    unpack: Unpack


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self.size: int = sum(client.nthreads().values())

    def send(self, data: bytes, unpack: Unpack) -> Parcel:
        # Not `scatter`, whose data is lost with the worker that holds it.
        with _sending, warnings.catch_warnings(action="ignore"):
            future = self._client.submit(partial(bytes, data), pure=False)
        return Parcel(hashlib.sha256(data).hexdigest()[:24], future, unpack)

    def map_unordered(
        self, function: Callable[[Path, Any], Any], items: Iterable[Any], parcel: Parcel
    ) -> Iterator[Any]:
        """`function` gets the unpacked folder and an item. A worker that dies costs only time."""
        from distributed import KilledWorker, as_completed

        # As one function, or Dask would search an item for keys and tasks of its own.
        calls = (partial(_call, function, item, parcel.name, parcel.unpack) for item in items)
        futures = [self._client.submit(call, parcel.data, pure=False) for call in calls]
        try:
            for done in as_completed(futures, loop=self._client.loop):
                yield done.result()
        except KilledWorker:
            raise UserError("One job killed several workers. Give them more memory.") from None


_sending = threading.Lock()


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise UserError("--cluster needs Dask: install code-review-env[cluster].") from None
    try:
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at that address. {error}") from None
    with client:
        try:
            client.wait_for_workers(1, _SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise UserError("The cluster has no worker. Start one with `dask worker`.") from None
        yield Cluster(client)


def _call(
    function: Callable[[Path, Any], Any], item: Any, name: str, unpack: Unpack, data: bytes
) -> Any:
    folder = _parcels() / name
    with FileLock(_parcels() / ".lock"):
        if not folder.exists():
            kept = sorted(_parcels().glob("[!.]*"), key=lambda path: path.stat().st_mtime)
            for old in kept[:-_MOST_KEPT_FOLDERS]:
                shutil.rmtree(old)
            unpack(data, partial_ := Path(tempfile.mkdtemp(prefix=".", dir=_parcels())))
            partial_.rename(folder)
        folder.touch()
    return function(folder, item)


@cache
def _parcels() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="code-review-env-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
