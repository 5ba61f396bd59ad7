"""Keeps other sites' pages from acting here through their visitors' browsers."""

import ipaddress
import os
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from code_review_env.errors import quoted
from code_review_env.server.faults import problem
from code_review_env.server.middleware import is_open
from code_review_env.server.settings import PREFIX


class OriginGuard:
    """Only browsers send `Origin`, so a request without it passes."""

    def __init__(self, app: ASGIApp, allowed: Iterable[str], has_token: bool) -> None:
        self._app, self._has_token = app, has_token
        spaces = filter(None, os.environ.get("SPACE_HOST", "").lower().split(","))
        self._allowed = {*allowed, *(f"https://{host.strip()}" for host in spaces)}
        self._own_names = {"localhost", socket.gethostname().lower()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and not _only_shows(scope):
            for origin in Headers(scope=scope).getlist("origin"):
                if not self._admits(origin.lower(), scope):
                    detail = (
                        f"Pages from {quoted(origin)} may not use this server. "
                        f"To allow them, add that origin to {PREFIX}ALLOWED_ORIGINS."
                    )
                    return await problem(403, detail)(scope, receive, send)
        await self._app(scope, receive, send)

    def _admits(self, origin: str, scope: Scope) -> bool:
        if not self._allowed.isdisjoint((origin, "*")):
            return True
        headers = Headers(scope=scope)
        site = headers.get("sec-fetch-site")  # which browsers send only over TLS or to localhost
        try:
            page = urlsplit(origin)
        except ValueError:
            return False
        if site not in (None, "same-origin") or not page.hostname:
            return False
        if page.netloc == headers.get("host", "").lower():
            return page.scheme == "https" or not self._may_be_rebound(page.hostname, scope)
        # A proxy has changed `Host`. Another site's page can set none of these: a browser would
        # first ask us whether it may.
        forwarded = headers.get("x-forwarded-host", "").partition(",")[0].strip().lower()
        return bool(site) or page.netloc == forwarded or origin == headers.get("x-page-origin")

    def _may_be_rebound(self, name: str, scope: Scope) -> bool:
        """Any site can point its own name at 127.0.0.1, but that doesn't give it the token."""
        ours = _address((scope.get("server") or [""])[0])
        is_local = name in self._own_names or name.endswith(".localhost") or _address(name)
        return bool(ours and ours.is_loopback and not is_local and not self._has_token)


def _only_shows(scope: Scope) -> bool:
    """A browser sends `Origin` for the page's own scripts too."""
    is_static = is_open(scope["path"]) or "/web/static/" in scope["path"]
    return is_static and scope.get("method") in ("GET", "HEAD")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name.removeprefix("::ffff:"))
    except ValueError:
        return None
