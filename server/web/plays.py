"""Visitors' episodes. They share the API's store, queue and limits.

The browser's ticket says what is on its screen, and that is the episode. A server keeps a copy only
to spare the replay, so any replica can answer, and a step whose reply was lost never happened.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

from pydantic import BaseModel, Field

from code_review_env.environments.episodes.page import Step
from code_review_env.environments.refusals import checked
from code_review_env.errors import Conflict, NotFound, UserError
from code_review_env.models import ACTION_TYPES, EpisodeState
from code_review_env.server.service import Service, Session
from code_review_env.server.store import EpisodeStore
from code_review_env.server.web.links import arguments_of, with_seed
from code_review_env.server.web.pages import pages

_OVER = "The episode is over. Start a new one."
_LONGEST_EPISODE = 30
_MOST_CHARS_FOR_THE_AGENT = 20_000  # its patterns take quadratic time on contrived code


class Turn(BaseModel):
    action: dict[str, Any]
    by_agent: bool


class Ticket(BaseModel):
    """What the browser holds: enough to play its episode again."""

    arguments: dict[str, str]  # as text, since JavaScript would round a large seed
    pack_digest: str
    turns: list[Turn] = Field(max_length=_LONGEST_EPISODE)
    lingering: bool  # over the last step's result


class Play(Session):
    """A session that remembers its steps, for the page to show."""

    def __init__(self, service: Service, client: str, arguments: Mapping[str, Any]) -> None:
        super().__init__(service.new_environment(), client)
        options = with_seed(arguments)
        self.observation = self.environment.start(options)
        self.env, state = self.observation.env, self.environment.state
        if self.env not in pages():
            raise UserError(f"The {self.env} environment can't be played on this page.")
        self.page = pages()[self.env]
        self.pack = service.library[str(state.pack)]
        self.arguments = {"env": self.env, "pack": state.pack, **arguments_of(options)}
        self.steps: list[Step] = []
        self.is_in_use = False

    @property
    def state(self) -> EpisodeState:
        return self.environment.state

    def ticket(self, lingering: bool) -> Ticket:
        return Ticket(
            arguments={name: str(value) for name, value in self.arguments.items()},
            pack_digest=self.pack.digest,
            turns=[Turn(action=step.action, by_agent=step.by_agent) for step in self.steps],
            lingering=lingering,
        )

    def leads_to(self, ticket: Ticket) -> bool:
        own = self.ticket(ticket.lingering)
        return own == ticket.model_copy(update={"turns": ticket.turns[: len(own.turns)]})


class Plays:
    def __init__(self, service: Service, store: EpisodeStore) -> None:
        self._service, self._store = service, store

    async def begin(self, arguments: Mapping[str, Any], client: str) -> Play:
        # In a thread, since a built-in pack is read when it is first played.
        return await asyncio.to_thread(Play, self._service, client, arguments)

    @asynccontextmanager
    async def as_shown(self, ticket: Ticket, visitor: str, client: str) -> AsyncIterator[Play]:
        """The ticket's episode, for this request alone. A visitor has one kept for each tab."""
        key = f"web {visitor} {ticket.arguments.get('env')}"
        if not (play := self._kept(key, ticket, client)):
            play = await self.begin(ticket.arguments, client)
            if play.pack.digest != ticket.pack_digest:
                raise Conflict(f"The pack {play.pack.name} has changed since that episode began.")
            self._store.add(key, play, claimed=True)
        play.is_in_use = True
        try:
            for turn in ticket.turns[len(play.steps) :]:
                await self.step(play, turn.action, turn.by_agent)
            yield play
        finally:
            play.is_in_use = False

    async def step(self, play: Play, action: dict[str, Any], by_agent: bool = False) -> None:
        if (before := play.observation).done:
            raise UserError(_OVER)
        fields = checked(ACTION_TYPES[play.env], action).model_dump(exclude_defaults=True)
        play.observation = await self._service.step(play, fields)
        verdict = getattr(play.environment.running, "verdict", None)
        play.steps.append(Step(before, fields, verdict, by_agent))

    async def let_the_agent_play(self, play: Play) -> None:
        """Up to its next step that pays."""
        running, seen = play.environment.require_running(), play.observation
        if seen.done:
            raise UserError(_OVER)
        if len(play.page.visitors_code(seen)) > _MOST_CHARS_FOR_THE_AGENT:
            raise UserError("That file is too long for the rule-based agent.")
        # Off the event loop, since the agent runs Ruff.
        action = await self._service.scheduler.run(play.client, lambda: running.rule_action(seen))
        await self.step(play, action.model_dump(), by_agent=True)
        if running.outcome and running.outcome.reward is None:
            await self.let_the_agent_play(play)

    def _kept(self, key: str, ticket: Ticket, client: str) -> Play | None:
        with suppress(NotFound):
            play = self._store.find(key, client)
            if isinstance(play, Play) and not play.is_in_use and play.leads_to(ticket):
                return play
        return None
