"""Ordered maps over all the cores that the container's quota allows."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from functools import cache
from queue import Queue
from typing import Any, TypeVar

from loky import ProcessPoolExecutor, cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")

# How far past a slow item the others may run while their results wait for it.
_LOOK_AHEAD = 4096
_PARENT_POLL_SECONDS = 0.2


@cache
def cores() -> int:
    return int(cpu_count())


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """For work that mostly waits for the sandbox. Reads `items` only a bounded way ahead."""
    # Twice the cores, so that one child runs while the next is being forked.
    return _ordered(ThreadPoolExecutor(2 * cores()), function, items)


def process_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """For work that needs Python's own time. The workers end with this process, however it ends."""
    return _ordered(_process_pool(cores()), function, items)


def process_map_unordered(
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Gives each result as soon as it is there, so that the caller can save it."""
    with Workers() as workers:
        yield from workers.map_unordered(function, items)


class Workers:
    """Processes that serve several maps, and so keep what they have cached. They start on use."""

    def __init__(self, count: int | None = None) -> None:
        self.size = count or cores()

    def __enter__(self) -> "Workers":
        self._pool = _process_pool(self.size)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._pool.shutdown(kill_workers=error is not None)

    def map_unordered(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        for done in as_completed([self._pool.submit(function, item) for item in items]):
            yield done.result()


def _process_pool(count: int) -> Any:
    # loky replaces a worker whose caches have filled, and would call that a leak.
    warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
    return ProcessPoolExecutor(count, initializer=_end_with, initargs=(os.getpid(),))


def _end_with(parent: int) -> None:
    # Not PR_SET_PDEATHSIG, which fires when the thread that started the worker ends.
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_PARENT_POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _ordered(
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    # Fed from a thread, so that a result is never held back while the next item is awaited.
    pending: Queue[Future[Result] | Exception | None] = Queue(_LOOK_AHEAD)
    abandoned = threading.Event()

    def feed() -> None:
        try:
            for item in items:
                if abandoned.is_set():
                    return
                pending.put(pool.submit(function, item))
            pending.put(None)
        except Exception as error:
            pending.put(error)

    with pool:
        threading.Thread(target=feed, daemon=True).start()
        try:
            while (future := pending.get()) is not None:
                if isinstance(future, Exception):
                    raise future
                yield future.result()
        finally:
            abandoned.set()
            while not pending.empty():
                if isinstance(future := pending.get(), Future):
                    future.cancel()
