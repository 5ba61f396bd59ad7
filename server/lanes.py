"""A number of places to work in, and a queue for them in which clients take turns."""

import asyncio
from collections import deque

from code_review_env.errors import Overloaded


class Lane:
    """Belongs to one event loop."""

    def __init__(self, places: int, capacity: int) -> None:
        self.places, self._free, self._capacity = places, places, capacity
        self._queues: dict[str, deque[asyncio.Future[None]]] = {}
        self._waiting = 0

    def __len__(self) -> int:
        return self._waiting

    def try_to_enter(self) -> bool:
        has_room = self._free > 0
        self._free -= has_room
        return has_room

    async def enter(self, client: str) -> None:
        if self._waiting >= self._capacity:
            raise Overloaded(f"The grading queue is full ({self._capacity} submissions).")
        if self.try_to_enter():
            return
        turn = asyncio.get_running_loop().create_future()
        self._queues.setdefault(client, deque()).append(turn)
        self._waiting += 1
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # its turn had just come
                self.leave()
            raise

    def leave(self) -> None:
        while self._queues:
            client = next(iter(self._queues))
            queue = self._queues.pop(client)
            turn = queue.popleft()
            if queue:
                self._queues[client] = queue  # to the back of the line
            self._waiting -= 1
            if not turn.cancelled():
                return turn.set_result(None)
        self._free += 1
