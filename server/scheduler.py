"""Decides whose step is worked on next, off the event loop.

No one knows beforehand which code will hang. So a step first gets a short time in one lane, which
is enough for nearly all. One that needs more moves to another lane, where it waits behind its like
and not in front of everyone else.
"""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from code_review_env.environments.episodes.tools import Cost, cost_of_code
from code_review_env.errors import Overloaded
from code_review_env.parallel import cores
from code_review_env.sandbox import TooSlow, giving_up_after
from code_review_env.sandbox.common.pacing import paced_by
from code_review_env.server.lanes import Lane

QUICK_SECONDS = 0.04
SHORT_RUN_SECONDS = 0.5
VERDICT_SECONDS = 88.0  # from its arrival, so that the client has an answer within 90

# Places, for each worker. Long runs have more, since many of them only sleep.
_LANES = {"quick": 1, "slow": 1, "short runs": 1, "long runs": 2, "long verdicts": 2}
_TOO_BUSY = "The server is too busy to judge this in time. The step was not counted; send it again."

Result = TypeVar("Result")


class _Place:
    """The lane that a step is in."""

    def __init__(self, lane: Lane) -> None:
        self.lane = lane

    async def move_to(self, other: Lane) -> bool:
        if has_room := other.try_to_enter():
            self.lane.leave()
            self.lane = other
        return has_room


class _Pacer:
    """In the step's thread. A step that grows long goes on in the other lane if that has room."""

    def __init__(self, place: _Place, long_lane: Lane, deadline: float) -> None:
        self._place, self._long_lane, self._deadline = place, long_lane, deadline
        self._loop, self._used = asyncio.get_running_loop(), 0.0

    def __call__(self, seconds: float) -> bool:
        if time.monotonic() > self._deadline:
            raise Overloaded(_TOO_BUSY)
        self._used += seconds
        if self._used > SHORT_RUN_SECONDS and self._place.lane is not self._long_lane:
            moving = self._place.move_to(self._long_lane)
            if not asyncio.run_coroutine_threadsafe(moving, self._loop).result(VERDICT_SECONDS):
                raise TooSlow
        # A step with a deadline can't afford to give way.
        return self._place.lane is self._long_lane and self._deadline == math.inf


class Scheduler:
    """Belongs to one event loop."""

    def __init__(self, capacity: int, workers: int | None = None) -> None:
        self.workers = workers or 2 * cores()
        self.lanes = {name: Lane(share * self.workers, capacity) for name, share in _LANES.items()}
        places = sum(lane.places for lane in self.lanes.values())
        self._threads = ThreadPoolExecutor(places, thread_name_prefix="step")

    async def run(
        self, client: str, work: Callable[[], Result], chars: int = 0, cost: Cost | None = None
    ) -> Result:
        """Unless it is slow, work may be run twice, so it must change nothing until it is graded.

        Without a `cost`, the work is to grade code of that many `chars`.
        """
        cost = cost or cost_of_code(chars)
        if cost in (Cost.RUN, Cost.VERDICT):
            return await self._run_paced(client, work, cost)

        def briefly() -> Result:
            with giving_up_after(QUICK_SECONDS):
                return work()

        if cost != Cost.SLOW:
            with suppress(TooSlow):
                return await self._work(await self._place_in("quick", client), briefly)
        return await self._work(await self._place_in("slow", client), work)

    def close(self) -> None:
        self._threads.shutdown()

    async def _run_paced(self, client: str, work: Callable[[], Result], cost: Cost) -> Result:
        is_verdict = cost == Cost.VERDICT
        long_lane = "long verdicts" if is_verdict else "long runs"
        deadline = time.monotonic() + (VERDICT_SECONDS if is_verdict else math.inf)

        async def starting_in(lane: str) -> Result:
            place = await self._place_in(lane, client, deadline)
            pacer = _Pacer(place, self.lanes[long_lane], deadline)
            return await self._work(place, paced_by(pacer)(work))

        with suppress(TooSlow):
            return await starting_in("short runs")
        return await starting_in(long_lane)

    async def _place_in(self, lane: str, client: str, deadline: float = math.inf) -> _Place:
        try:
            async with asyncio.timeout(
                None if deadline == math.inf else deadline - time.monotonic()
            ):
                await self.lanes[lane].enter(client)
        except TimeoutError:
            raise Overloaded(_TOO_BUSY) from None
        return _Place(self.lanes[lane])

    async def _work(self, place: _Place, work: Callable[[], Result]) -> Result:
        """The place is kept until the thread is done, even if no one waits for it any more."""

        def leave(done: asyncio.Future[Result]) -> None:
            place.lane.leave()
            done.exception()  # or an abandoned one would be logged

        working = asyncio.get_running_loop().run_in_executor(self._threads, work)
        working.add_done_callback(leave)
        return await asyncio.shield(working)
