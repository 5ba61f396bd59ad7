"""Ordered maps over all the cores that the container's quota allows."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from loky import ProcessPoolExecutor, cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")

# How far past a slow item the others may run while their results wait for it.
_LOOK_AHEAD = 4096


@cache
def cores() -> int:
    return int(cpu_count())


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """For work that mostly waits for the sandbox. Reads `items` only a bounded way ahead."""
    # Twice the cores, so that one child runs while the next is being forked.
    return _ordered(ThreadPoolExecutor(2 * cores()), function, items)


def process_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """For work that needs Python's own time."""
    return _ordered(ProcessPoolExecutor(cores()), function, items)


def _ordered(
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    with pool:
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                while pending and (pending[0].done() or len(pending) >= _LOOK_AHEAD):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()
