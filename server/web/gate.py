"""Stands in front of Gradio, and lets through only what the page needs.

Gradio also has routes that serve the working directory, take uploads and fetch URLs.
"""

import asyncio
import json
import re
from collections.abc import Callable
from functools import cache
from threading import Lock

import httpx
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from code_review_env.server.faults import problem

PATH = "/web"

_NAME = r"/\w[\w.-]*"
_ASSET = re.compile(rf"/theme\.css|/(assets|static/(fonts|js))({_NAME})+")
_EVENT = "/gradio_api/run/predict"
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
_GRADIOS_OWN_TAGS = re.compile(
    r'<(meta\s+(property="og:|name="twitter:)|link rel="manifest")[^>]*>'
)
_PLACEHOLDER = "http://playground.invalid"

_building = Lock()  # Gradio keeps the page under construction in a global


class _Event(BaseModel):
    """Only text, since Gradio takes an object with a `path` for a file to fetch."""

    fn_index: int
    data: list[str | None]


class Gate:
    def __init__(self, build: Callable[[], ASGIApp]) -> None:
        self._build = cache(build)
        self._gradio: ASGIApp | None = None
        self._html = ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        root = scope.get("root_path", "")
        path = scope["path"].removeprefix(root)
        reading = scope["method"] in ("GET", "HEAD")
        answer: ASGIApp = problem(404, "Not Found")
        if reading and path == "/":
            answer = await self._page("./")
        elif reading and path == PATH and not root.endswith(PATH):
            answer = await self._page(f".{PATH}/")
        elif reading and _ASSET.fullmatch(path):
            answer = await self._app()
        elif scope["method"] == "POST" and path == _EVENT:
            try:
                event = _Event.model_validate_json(await Request(scope, receive).body())
            except ValidationError:
                answer = problem(422, "An event has an fn_index, and data that is a list of texts.")
            else:
                answer, receive = await self._app(), _giving(json.dumps(vars(event)).encode())
        await answer(scope, receive, send)

    async def _app(self) -> ASGIApp:
        def build() -> ASGIApp:
            with _building:
                return self._build()

        self._gradio = self._gradio or await asyncio.to_thread(build)
        return self._gradio

    async def _page(self, base: str) -> Response:
        if not self._html:
            in_process = httpx.ASGITransport(await self._app())
            answer = await in_process.handle_async_request(httpx.Request("GET", _PLACEHOLDER))
            html = _GRADIOS_OWN_TAGS.sub("", (await answer.aread()).decode())
            # Gradio would guess its address from headers that a proxy may not send.
            self._html = html.replace(f'"{_PLACEHOLDER}"', "document.baseURI.slice(0, -1)")
        html = self._html.replace('<base href="./"', f'<base href="{base}"', 1)
        return HTMLResponse(html, headers={"Content-Security-Policy": _POLICY})


def _giving(body: bytes) -> Receive:
    messages: asyncio.Queue[Message] = asyncio.Queue()
    messages.put_nowait({"type": "http.request", "body": body})
    return messages.get
