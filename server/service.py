"""What the routes share: the packs, the limits, and the one way to take a step."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from code_review_env.errors import Overloaded
from code_review_env.graders import Verdict, grade_fix
from code_review_env.models import AnyObservation
from code_review_env.server.environments import CodeReviewEnvironment, ReviewEnvironment
from code_review_env.server.scheduler import Scheduler
from code_review_env.server.settings import Settings
from code_review_env.tasks import FixTask, Library, open_pack


class Session:
    """One environment, and whoever is playing it."""

    def __init__(self, environment: CodeReviewEnvironment, client: str) -> None:
        self.environment = environment
        self.client = client
        self.last_used = time.monotonic()
        self.stepping = asyncio.Lock()


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.library = Library(map(open_pack, settings.packs))
        self.scheduler = Scheduler(settings.max_queue)
        self.sessions: set[Session] = set()

    def new_environment(self) -> CodeReviewEnvironment:
        return CodeReviewEnvironment(self.library, self.settings.default)

    @property
    def is_full(self) -> bool:
        return len(self.sessions) >= self.settings.max_sessions

    def admit(self, session: Session) -> None:
        if self.is_full:
            raise Overloaded(f"The server is full ({self.settings.max_sessions} sessions).")
        self.sessions.add(session)

    async def step(self, session: Session, action: Mapping[str, Any]) -> AnyObservation:
        environment = session.environment
        async with session.stepping:
            if environment.running is None or isinstance(environment.running, ReviewEnvironment):
                return environment.step(action)  # quicker than a trip to a thread
            return await self.scheduler.run(session.client, partial(environment.step, action))

    async def grade(self, client: str, work: Sequence[tuple[FixTask, str]]) -> list[Verdict]:
        """A few at a time, so that a batch takes no more of the queue than a few sessions."""
        verdicts: dict[int, Verdict] = {}
        remaining = enumerate(work)

        async def keep_grading() -> None:
            for number, (task, code) in remaining:
                verdicts[number] = await self.scheduler.run(client, partial(grade_fix, task, code))

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(len(work), 2 * self.scheduler.workers)):
                    group.create_task(keep_grading())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return [verdicts[number] for number in range(len(work))]
