"""OpenEnv's session protocol: one episode at a time on each connection.

OpenEnv's own handler holds a thread for each session, ends the episode on a malformed frame, and
answers a bad action with only "Invalid message". This one speaks the same messages without that.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from openenv.core.env_server.serialization import serialize_observation
from openenv.core.env_server.types import WSErrorCode
from pydantic_core import from_json, to_json

from code_review_env.errors import RETRY_AFTER_SECONDS, NotFound, Overloaded, UserError, unknown
from code_review_env.models import ResetOptions
from code_review_env.server.faults import report_fault
from code_review_env.server.mcp_calls import OpenEnvDialect
from code_review_env.server.messages import require_few_values
from code_review_env.server.routes import address_of
from code_review_env.server.service import Service, Session
from code_review_env.server.store import EpisodeStore

_TYPES = ("reset", "step", "state", "close", "mcp")
_GOING_AWAY, _TRY_AGAIN_LATER = 1001, 1013

Message = dict[str, Any]


def websocket_routes(service: Service, store: EpisodeStore | None = None) -> APIRouter:
    """`store` holds the sessions that `/mcp` makes."""
    store = store or EpisodeStore(service)
    router, dialect = APIRouter(), OpenEnvDialect(service, store)

    async def converse(socket: WebSocket, find: Callable[[], Session]) -> None:
        find()  # an unknown session is refused at once; later finds keep it from expiring
        async for frame in frames(socket, service.settings.idle_seconds):
            if (answer := await _answer(service, dialect, find(), frame)) is None:
                return await socket.close()
            await _send(socket, answer)

    @router.websocket("/ws")
    async def play(socket: WebSocket, session_id: str | None = None) -> None:
        """With the id of a session that `/mcp` made, it plays that one."""
        own = Session(service.new_environment(), address_of(socket))
        with suppress(WebSocketDisconnect):
            await socket.accept()
            try:
                if session_id is None:
                    service.admit(own)
                    await converse(socket, lambda: own)
                else:
                    await converse(socket, partial(store.find, session_id, own.client))
            except Overloaded as full:
                await _send(socket, _busy(full))
                await socket.close(_TRY_AGAIN_LATER)
            except NotFound as gone:
                await _send(socket, _error(WSErrorCode.SESSION_ERROR, str(gone)))
                await socket.close(_GOING_AWAY)
            finally:
                service.sessions.discard(own)

    return router


async def frames(socket: WebSocket, idle_seconds: float) -> AsyncIterator[str | bytes]:
    """Until the client leaves, or is silent for too long."""
    while True:
        try:
            async with asyncio.timeout(idle_seconds):
                frame = await socket.receive()
        except TimeoutError:
            await socket.close(_GOING_AWAY, "The episode expired: it was idle for too long.")
            return
        if frame["type"] == "websocket.disconnect":
            return
        yield frame.get("text") or frame.get("bytes") or ""


async def _answer(
    service: Service, dialect: OpenEnvDialect, session: Session, frame: str | bytes
) -> Message | None:
    try:
        require_few_values(frame)
        message = from_json(frame)
    except ValueError as error:
        return _error(WSErrorCode.INVALID_JSON, f"Invalid JSON: {error}")
    kind = message.get("type") if isinstance(message, dict) else None
    if kind not in _TYPES:
        return _error(WSErrorCode.UNKNOWN_TYPE, unknown("message type", kind, _TYPES))
    if kind == "close":
        return None
    if kind == "state":
        return {"type": "state", "data": session.environment.state.model_dump()}
    if kind == "mcp":
        answer = await dialect.answer(message.get("data"), session.client, session)
        return {"type": "mcp", "data": answer}
    try:
        data = message.get("data", {})
        if not isinstance(data, dict):
            raise UserError("`data` must be an object.")
        if kind == "reset":
            observation = session.environment.start(ResetOptions.parse(data))
        else:
            observation = await service.step(session, data)
    except UserError as error:
        return _error(WSErrorCode.VALIDATION_ERROR, str(error))
    except Overloaded as full:
        return _busy(full)
    except Exception as fault:
        return _error(WSErrorCode.EXECUTION_ERROR, report_fault(fault))
    return {"type": "observation", "data": serialize_observation(observation)}


def _busy(full: Overloaded) -> Message:
    return _error(WSErrorCode.CAPACITY_REACHED, str(full), retry_after=RETRY_AFTER_SECONDS)


def _error(code: WSErrorCode, message: str, **more: Any) -> Message:
    return {"type": "error", "data": {"message": message, "code": code.value, **more}}


async def _send(socket: WebSocket, message: Message) -> None:
    try:
        await socket.send_text(to_json(message).decode())
    except RuntimeError:  # uvicorn's word for a connection that closed during the step
        raise WebSocketDisconnect from None
