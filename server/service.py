"""What the routes share: the packs, the limits, and the one way to take a step."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment
from code_review_env.environments.episodes.text_action import text_of
from code_review_env.environments.episodes.tools import Cost, cost_of_code
from code_review_env.errors import Overloaded, UserError
from code_review_env.graders import Verdict, grade_fix
from code_review_env.models import AnyObservation
from code_review_env.server.metrics import Metrics
from code_review_env.server.scheduler import Scheduler
from code_review_env.server.settings import Settings
from code_review_env.tasks import FixTask, Library, open_pack
from code_review_env.tasks.disputes import Dispute, append_disputes

Result = TypeVar("Result")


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
        if settings.disputes:
            append_disputes(settings.disputes, ())  # so that a wrong path is refused at the start
        self.library = Library(map(open_pack, settings.packs))
        self.scheduler = Scheduler(settings.max_queue)
        self.sessions: set[Session] = set()
        self.room_makers: list[Callable[[], None]] = []  # of those who keep idle sessions
        self.metrics = Metrics(
            self.sessions.__len__,
            {name: lane.__len__ for name, lane in self.scheduler.lanes.items()},
        )
        self.stopping = False
        self._unfinished = 0

    def new_environment(self) -> CodeReviewEnvironment:
        return CodeReviewEnvironment(self.library, self.settings.default)

    @property
    def is_full(self) -> bool:
        return len(self.sessions) >= self.settings.max_sessions

    def admit(self, session: Session) -> None:
        for make_room in self.room_makers if self.is_full else ():
            make_room()
        if self.is_full:
            raise Overloaded(f"The server is full ({self.settings.max_sessions} sessions).")
        self.sessions.add(session)

    async def step(self, session: Session, action: Mapping[str, Any]) -> AnyObservation:
        environment, started = session.environment, time.perf_counter()
        self._refuse_if_stopping()
        async with session.stepping:
            running = environment.require_running()
            accept = partial(running.accept, action)
            if (text := text_of(action, running.action_type)) is None:
                accepted = accept()
            else:  # reading it may take as long as parsing that much code
                accepted = await self._schedule(session.client, accept, cost_of_code(len(text)))
            work, cost = partial(environment.step, accepted), running.cost(accepted)
            is_cheap = cost == Cost.CHEAP
            observation = work() if is_cheap else await self._schedule(session.client, work, cost)
            if (outcome := running.outcome) and outcome.reward is not None:
                self.metrics.rewards[observation.env].observe(outcome.reward)
                self._count(outcome.status)
            if running.disputes and self.settings.disputes:
                await asyncio.to_thread(_keep, self.settings.disputes, running.disputes)
        self.metrics.seconds[observation.env].observe(time.perf_counter() - started)
        return observation

    async def grade(
        self,
        client: str,
        work: Sequence[tuple[FixTask, str]],
        keep: Callable[[Verdict], Any] = lambda verdict: verdict,
    ) -> list[Any]:
        """A few at a time, so that a batch takes no more of the queue than a few sessions.

        A verdict holds the code's results, which may be megabytes. `keep` picks what is needed.
        """
        self._refuse_if_stopping()
        verdicts: dict[int, Any] = {}
        remaining = enumerate(work)

        async def keep_grading() -> None:
            for number, (task, code) in remaining:
                verdict = await self._schedule(
                    client, partial(grade_fix, task, code), cost_of_code(len(code))
                )
                self._count(verdict.status)
                verdicts[number] = keep(verdict)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(len(work), 2 * self.scheduler.workers)):
                    group.create_task(keep_grading())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return [verdicts[number] for number in range(len(work))]

    async def drain(self) -> None:
        """Take no more steps, and wait for those that were taken."""
        self.stopping = True
        while self._unfinished:
            await asyncio.sleep(0.05)

    def _refuse_if_stopping(self) -> None:
        if self.stopping:
            raise Overloaded("The server is shutting down.")

    async def _schedule(self, client: str, work: Callable[[], Result], cost: Cost) -> Result:
        self._unfinished += 1
        try:
            return await self.scheduler.run(client, work, cost=cost)
        finally:
            self._unfinished -= 1

    def _count(self, status: str | None) -> None:
        if status:
            self.metrics.verdicts.labels(status).inc()


def _keep(path: Path, disputes: Sequence[Dispute]) -> None:
    """The step has been taken, so a full disk must not fail it."""
    try:
        append_disputes(path, disputes)
    except UserError as error:
        logging.getLogger(__name__).error("A dispute was not kept. %s", error)
