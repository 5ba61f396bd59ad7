"""Visitors' episodes. They share the API's store, queue and limits."""

import asyncio
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from code_review_env.environments.page import Step
from code_review_env.errors import NotFound, UserError
from code_review_env.models import EpisodeState, parse_action
from code_review_env.server.service import Service, Session
from code_review_env.server.store import EpisodeStore
from code_review_env.server.web.links import arguments_of, with_seed
from code_review_env.server.web.pages import pages

_LONGEST_EPISODE = 15
_MOST_CHARS_FOR_THE_AGENT = 20_000  # its patterns take quadratic time on contrived code


class Ticket(BaseModel):
    """What the browser holds: the key to its episode, and enough to play it again."""

    key: str
    arguments: dict[str, str | int]
    actions: list[dict[str, str]] = Field(max_length=_LONGEST_EPISODE)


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
        self.key = secrets.token_urlsafe()
        self.steps: list[Step] = []
        self.taking_a_step = asyncio.Lock()

    @property
    def state(self) -> EpisodeState:
        return self.environment.state

    @property
    def ticket(self) -> str:
        actions = [step.action for step in self.steps]
        return Ticket(key=self.key, arguments=self.arguments, actions=actions).model_dump_json()


class Plays:
    def __init__(self, service: Service, store: EpisodeStore) -> None:
        self.service, self._store = service, store

    def keep(self, play: Play, instead_of: str = "") -> Play:
        """A tab's new episode takes the place of its last, so that a visitor holds few."""
        with suppress(UserError):
            play.key = self._find(read_ticket(instead_of), play.client).key
        self._store.add(play.key, play, claimed=True)
        return play

    async def resume(self, ticket: Ticket, client: str) -> tuple[Play, bool]:
        """The episode, and whether it had expired. Episodes are deterministic, so none is lost."""
        with suppress(NotFound):
            return self._find(ticket, client), False
        play = self.keep(Play(self.service, client, ticket.arguments))
        for action in ticket.actions:
            await self.step(play, action)
        return play, True

    async def step(self, play: Play, action: dict[str, Any]) -> None:
        before = play.observation
        fields = parse_action(play.env, action).model_dump(exclude_defaults=True)
        play.observation = await self.service.step(play, fields)
        play.steps.append(Step(before, fields, getattr(play.environment.running, "verdict", None)))

    async def rule_agents_action(self, play: Play) -> dict[str, Any]:
        seen = play.observation
        if seen.done:
            raise UserError("The episode is over. Start a new one.")
        if len(play.page.visitors_code(seen)) > _MOST_CHARS_FOR_THE_AGENT:
            raise UserError("That file is too long for the rule-based agent.")
        # Off the event loop, since the agent runs Ruff.
        rule_action = play.environment.require_running().rule_action
        action = await self.service.scheduler.run(play.client, lambda: rule_action(seen))
        return dict(action.model_dump())

    def _find(self, ticket: Ticket, client: str) -> Play:
        session = self._store.find(ticket.key, client)
        if not isinstance(session, Play):
            raise NotFound("That episode was not begun on this page.")
        return session


def read_ticket(text: str) -> Ticket:
    try:
        return Ticket.model_validate_json(text)
    except ValidationError:
        raise UserError("No episode is open. Start a new one.") from None
