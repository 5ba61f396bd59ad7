"""What happens to a request before any route sees it."""

import base64
import hmac

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from code_review_env.errors import TooLarge
from code_review_env.server.faults import problem
from code_review_env.server.messages import MOST_VALUES, require_few_values
from code_review_env.server.reference import ASSETS

_JSON_ROUTES = ("/reset", "/step", "/grade")
# Probes and descriptions. Every other route needs the token, those yet to be added too.
_OPEN_ROUTES = ("/health", "/metrics", "/metadata", "/schema", "/docs", "/redoc", "/openapi.json")


class BodyRules:
    """Refuses a body past the limits before it is parsed, and takes `curl -d` bodies as JSON."""

    def __init__(self, app: ASGIApp, limit: int, most_values: int = MOST_VALUES) -> None:
        self._app, self._limit, self._most_values = app, limit, most_values
        self._too_large = f"The request is over the limit of {limit} bytes."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        declared = Headers(scope=scope).get("content-length", "")
        if declared.isdecimal() and int(declared) > self._limit:
            return await problem(413, self._too_large)(scope, receive, send)
        if scope["path"] in _JSON_ROUTES:
            MutableHeaders(scope=scope)["content-type"] = "application/json"
        try:
            unread = [await self._whole_body(receive)]
        except TooLarge as error:
            return await problem(413, str(error))(scope, receive, send)

        async def replayed() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replayed, send)

    async def _whole_body(self, receive: Receive) -> Message:
        body = bytearray()
        while (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            if len(body) > self._limit:
                raise TooLarge(self._too_large)
            if not message.get("more_body"):
                require_few_values(whole := bytes(body), self._most_values)
                return {**message, "body": whole}
        return message


class TokenGuard:
    """Takes the token as a bearer token, or as the password of Basic auth, which browsers send."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.strip().encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_open(scope["path"]) or self._admits(scope):
            return await self._app(scope, receive, send)
        refusal = problem(401, "This server needs its token: send `Authorization: Bearer TOKEN`.")
        refusal.headers["WWW-Authenticate"] = 'Basic realm="code-review-env", charset="UTF-8"'
        await refusal(scope, receive, send)

    def _admits(self, scope: Scope) -> bool:
        scheme, _, given = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"basic":
            try:
                given = base64.b64decode(given).partition(b":")[2]
            except ValueError:
                return False
        return hmac.compare_digest(given.strip(), self._token)


def is_open(path: str) -> bool:
    return path in _OPEN_ROUTES or path.startswith(f"{ASSETS}/")
