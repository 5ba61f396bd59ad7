"""The page, its files, and what its script asks for."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field

from code_review_env.environments.episodes.tools import Cost
from code_review_env.environments.refusals import refusal
from code_review_env.errors import NotFound, UserError
from code_review_env.server.routes import address_of
from code_review_env.server.service import Service
from code_review_env.server.store import EpisodeStore
from code_review_env.server.web import frame, views
from code_review_env.server.web.catalog import find_tasks, with_a_task_drawn
from code_review_env.server.web.links import read_link
from code_review_env.server.web.plays import Play, Plays, Ticket

PATH = "/web"
_POLICY = "default-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:"


class _Link(BaseModel):
    page_url: str = Field(max_length=2000)
    query: str = Field(max_length=4000)


class _Visit(BaseModel):
    """With neither a button nor the agent, it only asks to see the episode."""

    page_url: str = Field(max_length=2000)
    visitor: str = Field(min_length=16, max_length=64)
    ticket: Ticket
    draft: dict[str, Any] = {}
    button: str | None = None
    agent: bool = False


class _Aside(BaseModel):
    ticket: Ticket
    name: str
    asked: dict[str, Any]


class _ForVisitors(APIRoute):
    """Refuses in the page's words, where the API's name its fields."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def reworded(request: Request) -> Response:
            try:
                return await handle(request)
            except RequestValidationError as error:
                raise refusal(error.errors()[0]) from None
            except UserError as error:
                error.args = (str(error).replace(" task_id ", " task ", 1),)
                raise

        return reworded


def playground_routes(service: Service, store: EpisodeStore) -> APIRouter:
    router = APIRouter(include_in_schema=False, route_class=_ForVisitors)
    plays = Plays(service, store)

    async def view(play: Play, lingering: bool, page_url: str) -> dict[str, Any]:
        needs_token = service.settings.token is not None
        return await asyncio.to_thread(views.view, play, lingering, page_url, needs_token)

    @router.get("/")
    async def lead_to_the_page(request: Request) -> Response:
        # Relative, so that it holds behind a proxy that changes the scheme, the host or the path.
        return RedirectResponse(f".{PATH}/?{request.url.query}".removesuffix("?"))

    @router.api_route(PATH, methods=["GET", "HEAD"])
    @router.api_route(f"{PATH}/", methods=["GET", "HEAD"])
    def page(request: Request) -> Response:
        base = "./" if request.url.path.endswith("/") else f".{PATH}/"
        html = frame.page(service, base, request.query_params.get("__theme", ""))
        return HTMLResponse(html, headers={"Content-Security-Policy": _POLICY})

    @router.get(f"{PATH}/static/{{name}}")
    def static(name: str) -> Response:
        if not (file := frame.static_files().get(name)):
            raise NotFound("Not Found")
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        return Response(file.read_bytes(), media_type=kind, headers={"Cache-Control": "no-cache"})

    @router.get(f"{PATH}/list")
    def tasks(request: Request) -> dict[str, str]:
        found = find_tasks(service.library, request.query_params)
        return {"html": views.render("catalog", "rows", found=found)}

    @router.post(f"{PATH}/open")
    async def open_link(request: Request, link: _Link) -> dict[str, Any]:
        arguments = read_link(link.query)
        arguments = await asyncio.to_thread(with_a_task_drawn, service.library, arguments)
        return await view(await plays.begin(arguments, address_of(request)), False, link.page_url)

    @router.post(f"{PATH}/play")
    async def play(request: Request, visit: _Visit) -> dict[str, Any]:
        is_a_step = visit.agent or visit.button is not None
        async with plays.as_shown(visit.ticket, visit.visitor, address_of(request)) as playing:
            if visit.agent:
                await plays.let_the_agent_play(playing)
            elif visit.button is not None:
                await plays.step(playing, playing.page.action(playing, visit.draft, visit.button))
            return await view(playing, is_a_step or visit.ticket.lingering, visit.page_url)

    @router.post(f"{PATH}/aside")
    async def aside(request: Request, wanted: _Aside) -> dict[str, str]:
        copy = await plays.begin(wanted.ticket.arguments, address_of(request))
        if wanted.name not in copy.page.asides:
            raise NotFound("Not Found")
        for action in copy.page.aside_actions(wanted.name, wanted.asked):
            await plays.step(copy, action)
        render = partial(views.aside, copy, wanted.name, wanted.asked)
        if wanted.name in copy.page.queued_asides:
            return {"html": await service.scheduler.run(copy.client, render, cost=Cost.RUN)}
        return {"html": await asyncio.to_thread(render)}

    return router
