"""Runs the app under uvicorn, set up for long training runs."""

import asyncio
import logging
import socket
import sys
from contextlib import suppress
from functools import partial
from typing import Any, cast

import uvicorn

from code_review_env.sandbox.common.layers import hide_own_memory
from code_review_env.server.factory import create_app
from code_review_env.server.settings import Settings


class Server(uvicorn.Server):
    """On SIGTERM uvicorn cuts WebSockets at once. This one first lets running steps answer."""

    def __init__(self, settings: Settings) -> None:
        app = create_app(settings)
        self.service = app.state.service
        self.second_port = None if settings.second_port == settings.port else settings.second_port
        config = uvicorn.Config(
            app,
            host=settings.host,
            port=settings.port,
            access_log=False,
            backlog=max(2048, settings.max_sessions),
            ws_max_size=settings.max_message_bytes,
            # A trainer's event loop may be blocked for minutes, and can't answer pings meanwhile.
            ws_ping_timeout=None,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        logging.getLogger("uvicorn.error").addFilter(_not_about_one_connection)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started and self.second_port:
            await self._listen_also_on(self.second_port)

    async def _listen_also_on(self, port: int) -> None:
        """A port that is taken stops nothing: on a host's network, 8000 is often a model's."""
        config, log = self.config, logging.getLogger("uvicorn.error")
        protocol = partial(
            cast(Any, config.http_protocol_class),
            config=config,
            server_state=self.server_state,
            app_state=self.lifespan.state,
        )
        loop = asyncio.get_running_loop()
        try:
            listener = await loop.create_server(protocol, config.host, port, backlog=config.backlog)
        except OSError as error:
            log.warning("Not listening on the second port, %d: %s", port, error.strerror)
        else:
            self.servers.append(listener)
            log.info("Also listening on port %d", port)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for listener in self.servers:
            listener.close()
        drained = asyncio.create_task(self.service.drain())
        while not (drained.done() or self.force_exit):
            await asyncio.wait([drained], timeout=0.1)
        await super().shutdown(sockets)


def serve(settings: Settings) -> None:
    hide_own_memory()
    allow_a_descriptor_for_each_session()
    Server(settings).run()


def _not_about_one_connection(record: logging.LogRecord) -> bool:
    """Those lines would flood the log, and quote a URL that a client may have put a secret in."""
    text = str(record.msg)
    return not ('"WebSocket %s"' in text or text.startswith("connection "))


def allow_a_descriptor_for_each_session() -> None:
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):  # macOS reports no hard limit, and then refuses that
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
