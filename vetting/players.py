"""Lets a model or a command play for `vet`, and counts what that costs."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from copy import copy
from typing import Any

from pydantic import TypeAdapter

from code_review_env.authoring.generator.source import digest
from code_review_env.evaluation.agents import ModelAgent
from code_review_env.evaluation.episodes import LocalEnv
from code_review_env.evaluation.outside_agent import CommandAgent
from code_review_env.evaluation.playthrough import Playthrough
from code_review_env.evaluation.replies import Reply
from code_review_env.evaluation.runner import MOST_LOST_IN_A_ROW
from code_review_env.evaluation.tool_calling import play_with_tools
from code_review_env.formatting import printable, without_secrets
from code_review_env.mining.journal import Journal

_REPLY = TypeAdapter(Reply)


class NotPlayed(Exception):
    """The endpoint failed or refused, or the command crashed. That says nothing of a task."""


class Player:
    def __init__(
        self, agent: ModelAgent | CommandAgent, journal: Journal, concurrency: int
    ) -> None:
        self._agent, self._journal = agent, journal
        self._places, self._lost_in_a_row = asyncio.Semaphore(concurrency), 0
        self.episodes = 0  # that this run played
        self.tokens: Counter[str] = Counter()  # that it paid for

    @property
    def name(self) -> str:
        agent = self._agent
        return without_secrets(agent.command if isinstance(agent, CommandAgent) else agent.model)

    @property
    def counts_tokens(self) -> bool:
        return isinstance(self._agent, ModelAgent)

    async def close(self) -> None:
        if isinstance(self._agent, ModelAgent):
            await self._agent.close()

    async def play(self, environment: Any, name: str) -> None:
        """One that has begun. Under its `name`, no reply is paid for twice. Raises NotPlayed."""
        async with self._places:
            if self._lost_in_a_row >= MOST_LOST_IN_A_ROW:
                raise NotPlayed(f"{MOST_LOST_IN_A_ROW} episodes in a row were lost.")
            game = Playthrough(
                LocalEnv(environment=environment), environment.seen, type(environment)
            )
            name = f"{name} {self._journal.entries.get(f'refusals {name}', 0)}"
            try:
                if isinstance(self._agent, CommandAgent):
                    await self._agent.play(game)
                else:
                    await play_with_tools(self._remembering(self._agent, name), game)
                self._require_an_answer(game, name)
            except Exception as error:
                self._lost_in_a_row += 1
                raise NotPlayed(printable(without_secrets(str(error) or repr(error)))) from None
            self._lost_in_a_row, self.episodes = 0, self.episodes + 1

    def _require_an_answer(self, game: Playthrough, name: str) -> None:
        has_called = any(message.role == "tool" and not message.slip for message in game.transcript)
        is_filtered = any(step.filtered for step in game.steps)
        if game.ending != "finished" and (is_filtered or not has_called):
            plain, _, count = name.rpartition(" ")
            self._journal.add(f"refusals {plain}", int(count) + 1)  # so that it is asked anew
            raise NotPlayed("The agent refused, or called no tool.")

    def _remembering(self, agent: ModelAgent, name: str) -> ModelAgent:
        """An episode that was cut short is played again from the replies that it had."""

        async def reply_to(messages: Sequence[Any], *rest: Any) -> tuple[Reply, dict[str, Any]]:
            key = f"reply {digest(agent.model, name, messages)[:24]}"
            if key not in self._journal.entries:
                reply, spent = await agent.reply_to(messages, *rest)
                self._journal.add(key, [_REPLY.dump_python(reply, mode="json"), spent])
                self.tokens.update(read=reply.prompt_tokens, written=reply.completion_tokens)
            fields, spent = self._journal.entries[key]
            return _REPLY.validate_python(fields), spent

        vars(remembering := copy(agent))["reply_to"] = reply_to
        return remembering
