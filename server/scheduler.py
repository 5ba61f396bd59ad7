"""Decides whose submission is graded next, off the event loop.

A quick step first gets a few milliseconds in the quick lane, which is enough for nearly all.
One that needs more starts again in the slow lane, so endless loops wait behind one another and
not in front of everyone else. A step that is known to be slow starts there. Within a lane, clients
take turns.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from code_review_env.environments.tools import Cost, cost_of_code
from code_review_env.errors import Overloaded
from code_review_env.parallel import cores
from code_review_env.sandbox import TooSlow, giving_up_after

QUICK_SECONDS = 0.04

Result = TypeVar("Result")


class _Lane:
    def __init__(self, name: str, workers: int, capacity: int) -> None:
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix=name)
        self._free, self._capacity = workers, capacity
        self._queues: dict[str, deque[tuple[Callable[[], Any], asyncio.Future[Any]]]] = {}
        self._waiting = 0

    def __len__(self) -> int:
        return self._waiting

    def submit(self, client: str, work: Callable[[], Result]) -> asyncio.Future[Result]:
        if self._waiting >= self._capacity:
            raise Overloaded(f"The grading queue is full ({self._capacity} submissions).")
        future = asyncio.get_running_loop().create_future()
        self._queues.setdefault(client, deque()).append((work, future))
        self._waiting += 1
        self._dispatch()
        return future

    def close(self) -> None:
        self._threads.shutdown()

    def _dispatch(self) -> None:
        while self._free and self._queues:
            client = next(iter(self._queues))
            queue = self._queues.pop(client)
            work, future = queue.popleft()
            if queue:
                self._queues[client] = queue  # to the back of the line
            self._waiting -= 1
            if not future.cancelled():
                self._free -= 1
                self._threads.submit(self._work, work, future)

    def _work(self, work: Callable[[], Any], future: asyncio.Future[Any]) -> None:
        settle: Callable[[Any], None]
        try:
            settle, outcome = future.set_result, work()
        except Exception as error:
            settle, outcome = future.set_exception, error
        future.get_loop().call_soon_threadsafe(self._finish, future, settle, outcome)

    def _finish(
        self, future: asyncio.Future[Any], settle: Callable[[Any], None], outcome: Any
    ) -> None:
        if not future.cancelled():
            settle(outcome)
        self._free += 1
        self._dispatch()


class Scheduler:
    """Belongs to one event loop."""

    def __init__(self, capacity: int, workers: int | None = None) -> None:
        self.workers = workers or 2 * cores()
        self.lanes = {name: _Lane(name, self.workers, capacity) for name in ("quick", "slow")}

    async def run(
        self, client: str, work: Callable[[], Result], chars: int = 0, cost: Cost | None = None
    ) -> Result:
        """Quick work may be run twice, so it must change nothing until its grading is over.

        Without a `cost`, the work is to grade code of that many `chars`.
        """

        def briefly() -> Result:
            with giving_up_after(QUICK_SECONDS):
                return work()

        if (cost or cost_of_code(chars)) != Cost.SLOW:
            with suppress(TooSlow):
                return await self.lanes["quick"].submit(client, briefly)
        return await self.lanes["slow"].submit(client, work)

    def close(self) -> None:
        for lane in self.lanes.values():
            lane.close()
