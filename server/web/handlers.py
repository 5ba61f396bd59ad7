"""What happens when a visitor opens a link, starts an episode, takes a step or browses."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import gradio as gr

from code_review_env.environments.page import Editor, Form
from code_review_env.errors import Overloaded, UserError
from code_review_env.server.faults import report_fault
from code_review_env.server.schemas import TaskQuery
from code_review_env.server.web import views
from code_review_env.server.web.catalog import find_tasks
from code_review_env.server.web.layout import EnvTab
from code_review_env.server.web.links import read_link
from code_review_env.server.web.plays import Play, Plays, read_ticket
from code_review_env.tasks.field_types import EnvName

Updates = dict[Any, Any]  # new values, by component

_REPLAYED = "This episode had expired, so the server played it again up to here. Nothing was lost."


@dataclass
class Visit:
    """One event from one visitor's browser."""

    plays: Plays
    tabs: gr.Tabs
    env_tabs: Mapping[EnvName, EnvTab]
    first_tab: EnvTab
    client: str
    page_url: str

    async def arrive(self, query: str, *tickets: str) -> Updates:
        """A link that names no episode, or a wrong one, still leads to something to play."""
        tab, mistake = self.first_tab, {}
        if read_link(query):
            try:
                return await self.open_link(query, *tickets)
            except UserError as error:
                mistake = {tab.notice: notice_of(UserError(f"That link doesn't work. {error}"))}
        first = await self.new_episode("", tab.pack.value, tab.difficulty.value, env=tab.env)
        return first | mistake

    async def open_link(self, query: str, *tickets: str) -> Updates:
        play = await self._begin(read_link(query))
        ticket = dict(zip(self.env_tabs, tickets))[play.env]
        return await self._show_new_episode(play, ticket) | {
            self.tabs: gr.update(selected=play.env)
        }

    async def new_episode(self, ticket: str, pack: str, difficulty: str, *, env: str) -> Updates:
        play = await self._begin({"env": env, "pack": pack, "difficulty": difficulty})
        return await self._show_new_episode(play, ticket)

    async def send_form(
        self, ticket: str, choice: str, text: str, *, form: Form, button: str
    ) -> Updates:
        return await self.take_step(ticket, form.action(button, choice, text))

    async def send_code(self, ticket: str, code: str, *, editor: Editor) -> Updates:
        return await self.take_step(ticket, {editor.field: code})

    async def take_step(self, ticket: str, action: dict[str, Any] | None = None) -> Updates:
        """With no action, the rule-based agent takes it."""
        held = read_ticket(ticket)
        play, had_expired = await self.plays.resume(held, self.client)
        tab = self.env_tabs[play.env]
        async with play.taking_a_step:
            # After a double click or a lost answer, the page is behind and only catches up.
            if len(held.actions) == len(play.steps):
                try:
                    await self.plays.step(play, action or await self.plays.rule_agents_action(play))
                except Exception as error:
                    return {tab.ticket: play.ticket, tab.notice: notice_of(error)}
            updates = await self._shown(play, after_a_step=True, had_expired=had_expired)
        # The editor is left alone if it can be, so that what was typed meanwhile stays.
        moved_on = play.page.needs_new_draft(play)
        return updates | ({tab.writing: play.page.draft(play)} if moved_on or not action else {})

    async def move_on(self, ticket: str) -> Updates:
        """From a step's result to what is asked next."""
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

    async def _show_new_episode(self, play: Play, last_ticket: str) -> Updates:
        self.plays.keep(play, instead_of=last_ticket)
        tab = self.env_tabs[play.env]
        return await self._shown(play) | {
            tab.writing: play.page.draft(play),
            tab.pack: play.pack.name,
            tab.difficulty: play.page.difficulty(play),
        }

    async def _shown(
        self, play: Play, *, after_a_step: bool = False, had_expired: bool = False
    ) -> Updates:
        tab = self.env_tabs[play.env]
        needs_token = self.plays.service.settings.token is not None
        panes = await asyncio.to_thread(views.panes, play, after_a_step)
        connect = await asyncio.to_thread(views.connect, play, self.page_url, needs_token)
        return {
            tab.ticket: play.ticket,
            tab.notice: views.render("parts", "notice", text=_REPLAYED) if had_expired else "",
            tab.status: panes.status,
            tab.task: panes.task,
            tab.result: panes.result,
            tab.connect: connect,
        }


def notice_of(error: Exception) -> str:
    text = str(error) if isinstance(error, UserError | Overloaded) else report_fault(error)
    return views.render("parts", "notice", text=text, is_error=True)
