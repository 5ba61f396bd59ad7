"""What happens to a request before any route sees it."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from code_review_env.server.faults import problem

_JSON_ROUTES = ("/reset", "/step", "/grade")


class BodyRules:
    """Refuses a body past the limit without holding it, and takes `curl -d` bodies as JSON."""

    def __init__(self, app: ASGIApp, limit: int) -> None:
        self._app, self._limit = app, limit
        self._too_large = f"The request is over the limit of {limit} bytes."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        declared = Headers(scope=scope).get("content-length", "")
        if declared.isdecimal() and int(declared) > self._limit:
            return await problem(413, self._too_large)(scope, receive, send)
        if scope["path"] in _JSON_ROUTES:
            MutableHeaders(scope=scope)["content-type"] = "application/json"
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > self._limit:
                raise HTTPException(413, self._too_large)
            return message

        await self._app(scope, counted, send)
