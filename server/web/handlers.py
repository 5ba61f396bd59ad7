"""What happens when a visitor opens a link, starts an episode, takes a turn or browses."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import gradio as gr

from code_review_env.errors import Overloaded, UserError
from code_review_env.server.faults import report_fault
from code_review_env.server.schemas import TaskQuery
from code_review_env.server.web import views
from code_review_env.server.web.catalog import find_tasks
from code_review_env.server.web.layout import Desk
from code_review_env.server.web.links import read_link
from code_review_env.server.web.plays import Play, Plays, read_ticket
from code_review_env.tasks.field_types import EnvName

Updates = dict[Any, Any]  # new values, by component

_CODE_FIELDS = {"fix": "fixed_code", "refactor": "code"}
_REPLAYED = "This episode had expired, so the server played it again up to here. Nothing was lost."


@dataclass
class Visit:
    """One event from one visitor's browser."""

    plays: Plays
    tabs: gr.Tabs
    desks: Mapping[EnvName, Desk]
    client: str
    page_url: str

    async def arrive(self, query: str, *tickets: str) -> Updates:
        """A link that names no episode, or a wrong one, still leads to something to play."""
        desk, mistake = self.desks[self.plays.service.settings.default], {}
        if read_link(query):
            try:
                return await self.open_link(query, *tickets)
            except UserError as error:
                mistake = {desk.notice: notice_of(UserError(f"That link doesn't work. {error}"))}
        first = await self.new_episode("", desk.pack.value, desk.difficulty.value, env=desk.env)
        return first | mistake

    async def open_link(self, query: str, *tickets: str) -> Updates:
        play = await self._begin(read_link(query))
        ticket = dict(zip(self.desks, tickets))[play.env]
        return await self._set_out(play, ticket) | {self.tabs: gr.update(selected=play.env)}

    async def new_episode(self, ticket: str, pack: str, difficulty: str, *, env: str) -> Updates:
        play = await self._begin({"env": env, "pack": pack, "difficulty": difficulty})
        return await self._set_out(play, ticket)

    async def judge(self, ticket: str, severity: str, comment: str, *, verdict: str) -> Updates:
        rated = {"severity": severity} if verdict == "flag_bug" else {}
        return await self.take_turn(ticket, {"action_type": verdict, "comment": comment, **rated})

    async def send_code(self, ticket: str, code: str, *, env: str) -> Updates:
        return await self.take_turn(ticket, {_CODE_FIELDS[env]: code})

    async def take_turn(self, ticket: str, action: dict[str, Any] | None = None) -> Updates:
        """With no action, the rule-based agent takes it."""
        held = read_ticket(ticket)
        play, had_expired = await self.plays.resume(held, self.client)
        desk = self.desks[play.env]
        async with play.taking_a_turn:
            # After a double click or a lost answer, the page is behind and only catches up.
            if len(held.actions) == len(play.turns):
                try:
                    await self.plays.step(play, action or await self.plays.rule_agents_action(play))
                except Exception as error:
                    return {desk.ticket: play.ticket, desk.notice: notice_of(error)}
            updates = await self._shown(play, after_a_turn=True, had_expired=had_expired)
        # The editor is left alone if it can be, so that what was typed meanwhile stays.
        moved_on = play.env == "review" or play.is_at_a_fresh_start
        return updates | ({desk.writing: views.editor_text(play)} if moved_on or not action else {})

    async def move_on(self, ticket: str) -> Updates:
        """From a judged diff to the next."""
        play, had_expired = await self.plays.resume(read_ticket(ticket), self.client)
        return await self._shown(play, had_expired=had_expired)

    async def browse(self, page: str, search: str, pack: str, *filters: str) -> str:
        chosen = {k: v for k, v in zip(("env", "difficulty", "split"), filters) if v != "all"}
        query = TaskQuery.model_validate({"pack": pack, **chosen})
        library = self.plays.service.library
        found = await asyncio.to_thread(find_tasks, library, query, search, int(page))
        return views.render("parts", "tasks", page=found)

    async def _begin(self, arguments: Mapping[str, Any]) -> Play:
        # In a thread, since a built-in pack is read when it is first played.
        return await asyncio.to_thread(Play, self.plays.service, self.client, arguments)

    async def _set_out(self, play: Play, last_ticket: str) -> Updates:
        await self.plays.keep(play, instead_of=last_ticket)
        desk = self.desks[play.env]
        return await self._shown(play) | {
            desk.writing: views.editor_text(play),
            desk.pack: play.pack.name,
            desk.difficulty: getattr(play.observation, "difficulty", None)
            or play.environment.state.difficulty,
        }

    async def _shown(
        self, play: Play, *, after_a_turn: bool = False, had_expired: bool = False
    ) -> Updates:
        desk = self.desks[play.env]
        needs_token = self.plays.service.settings.token is not None
        panes = await asyncio.to_thread(views.panes, play, after_a_turn)
        connect = await asyncio.to_thread(views.connect, play, self.page_url, needs_token)
        return {
            desk.ticket: play.ticket,
            desk.notice: views.render("parts", "notice", text=_REPLAYED) if had_expired else "",
            desk.status: panes.status,
            desk.task: panes.task,
            desk.result: panes.result,
            desk.connect: connect,
        }


def notice_of(error: Exception) -> str:
    text = str(error) if isinstance(error, UserError | Overloaded) else report_fault(error)
    return views.render("parts", "notice", text=text, is_error=True)
