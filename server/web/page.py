"""Puts the page together: which control leads to which handler."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

import gradio as gr
from fastapi import FastAPI
from starlette.types import ASGIApp

from code_review_env.environments.dispatcher import NAME
from code_review_env.environments.page import Editor
from code_review_env.server.service import Service
from code_review_env.server.store import EpisodeStore
from code_review_env.server.web.handlers import Updates, Visit, notice_of
from code_review_env.server.web.layout import Catalog, EnvTab, pane
from code_review_env.server.web.pages import pages
from code_review_env.server.web.plays import Plays
from code_review_env.server.web.theme import look
from code_review_env.server.web.views import render


def build_page(service: Service, store: EpisodeStore) -> ASGIApp:
    with gr.Blocks(title=NAME, analytics_enabled=False, fill_width=True) as blocks:
        _Page(blocks, Plays(service, store))
    blocks.space_id = None  # on a Space, Gradio's page would call huggingface.co
    blocks.root_path = ""
    # The holder is never started. That would only run Gradio's queue, which no event here uses.
    holder = gr.mount_gradio_app(
        FastAPI(),
        blocks,
        "",
        footer_links=[],
        run_history=False,
        show_error=False,
        ssr_mode=False,
        mcp_server=False,
        **look(),
    )
    return holder.routes[-1].app  # type: ignore[no-any-return]


class _Page:
    def __init__(self, blocks: gr.Blocks, plays: Plays) -> None:
        packs, default = plays.service.library.names, plays.service.settings.default
        playable = pages()
        first = default if default in playable else next(iter(playable))
        self._from_browser = [gr.Textbox(visible=False) for _ in ("address", "choice")]
        pane(render("parts", "masthead"))
        with gr.Tabs(selected=first) as tabs:
            env_tabs = {env: EnvTab(env, page, packs) for env, page in playable.items()}
            catalog = Catalog(packs)
        self._visit = partial(Visit, plays, tabs, env_tabs, env_tabs[first])

        for tab in env_tabs.values():
            self._wire_tab(tab)
        self._wire_catalog(catalog)
        tickets = [tab.ticket for tab in env_tabs.values()]
        outputs = [tabs, *(output for tab in env_tabs.values() for output in tab.outputs)]
        on = partial(self._on, inputs=tickets, outputs=outputs)
        on([blocks.load], Visit.arrive, notice=env_tabs[first].notice, choice="location.search")
        on(
            [catalog.listing.select],
            Visit.open_link,
            notice=catalog.notice,
            choice="playground.chosen",
        )

    def _wire_tab(self, tab: EnvTab) -> None:
        on = partial(self._on, outputs=tab.outputs, notice=tab.notice)
        choices = [tab.ticket, tab.pack, tab.difficulty]
        on([tab.new.click], partial(Visit.new_episode, env=tab.env), choices)
        on([tab.agent.click], Visit.take_step, [tab.ticket])
        if isinstance(tab.controls, Editor):
            send = partial(Visit.send_code, editor=tab.controls)
            on([tab.send.click], send, [tab.ticket, tab.writing])
            return
        on([tab.result.submit], Visit.move_on, [tab.ticket])
        for name, button in tab.buttons.items():
            send = partial(Visit.send_form, form=tab.controls, button=name)
            on([button.click], send, [tab.ticket, tab.choice, tab.writing])

    def _wire_catalog(self, catalog: Catalog) -> None:
        async def browse(visit: Visit, *values: str) -> Updates:
            return {catalog.listing: await visit.browse(*values), catalog.notice: ""}

        inputs = [catalog.search, *catalog.filters]
        on = partial(self._on, inputs=inputs, outputs=[catalog.listing], notice=catalog.notice)
        changes = [catalog.search.change, *(choice.change for choice in catalog.filters)]
        on(changes, browse, choice="'1'", mode="always_last")
        on([catalog.tab.select, catalog.listing.submit], browse, choice="playground.taskPage()")

    def _on(
        self,
        events: Sequence[Any],
        handler: Callable[..., Awaitable[Updates]],
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        notice: gr.HTML,
        choice: str = "",
        mode: Any = "once",
    ) -> None:
        """`choice` is JavaScript, whose value the handler gets before those of `inputs`."""

        async def handle(request: gr.Request, *values: str | None) -> Updates:
            page_url, chosen, *texts = (value or "" for value in values)
            visit = self._visit(request.client.host if request.client else "unknown", page_url)
            try:
                return await handler(visit, *([chosen] if choice else []), *texts)
            except Exception as error:
                # Only the notice changes, so whatever the visitor wrote stays.
                return {notice: notice_of(error)}

        gr.on(
            events,
            handle,
            [*self._from_browser, *inputs],
            list(dict.fromkeys([*outputs, notice])),
            js=f"(_, __, ...values) => playground.ask({choice or 'null'}, values)",
            trigger_mode=mode,
            queue=False,  # the service has its own
            preprocess=False,
            postprocess=False,  # which would strip the code
            show_progress="hidden",
            api_visibility="undocumented",
        ).then(None, js="() => playground.answered()")
