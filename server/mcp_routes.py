"""`/mcp`: standard MCP with an `episode_id`, and without one, OpenEnv's dialect."""

from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response, WebSocket, WebSocketDisconnect
from mcp.types import PARSE_ERROR, JSONRPCRequest
from pydantic_core import from_json, to_json

from code_review_env.environments.episodes.mcp_tools import McpResponse
from code_review_env.server.mcp_calls import OpenEnvDialect, ServedEpisode, refusal
from code_review_env.server.messages import require_few_values
from code_review_env.server.routes import address_of
from code_review_env.server.service import Service
from code_review_env.server.store import EpisodeStore
from code_review_env.server.websocket import frames

_JSON_RPC: dict[int | str, dict[str, Any]] = {
    202: {"description": "A notification was taken"},
    "4XX": {"description": "Not a request of MCP"},
}
_EXAMPLES: dict[str, dict[str, Any]] = {
    "list the tools": {"method": "tools/list"},
    "call a tool (give the episode_id of a pr episode)": {
        "method": "tools/call",
        "params": {"name": "list_files", "arguments": {}},
    },
}
# Declared for `/docs`. The route reads the body itself, to answer a bad one as JSON-RPC does.
_BODY = {
    "required": True,
    "content": {
        "application/json": {
            "schema": JSONRPCRequest.model_json_schema(),
            "examples": {
                name: {"value": {"jsonrpc": "2.0", "id": 1, **example}}
                for name, example in _EXAMPLES.items()
            },
        }
    },
}


def mcp_routes(service: Service, store: EpisodeStore) -> APIRouter:
    router, dialect = APIRouter(tags=["MCP"]), OpenEnvDialect(service, store)

    async def answer(text: str | bytes, client: str, episode_id: str | None = None) -> bytes:
        try:
            require_few_values(text)
            body = from_json(text)
        except ValueError as error:
            return to_json(refusal(PARSE_ERROR, f"Parse error: {error}"))
        if episode_id and isinstance(body, dict) and isinstance(body.get("params", {}), dict):
            body["params"] = {"session_id": episode_id, **body.get("params", {})}
        return to_json(await dialect.answer(body, client))

    @router.post("/mcp", responses=_JSON_RPC, openapi_extra={"requestBody": _BODY})
    async def call(request: Request, episode_id: str | None = None) -> Response:
        """The tools of an episode that `/reset` began, over MCP's streamable HTTP."""
        client = address_of(request)
        if episode_id is None:
            return Response(
                await answer(await request.body(), client), media_type="application/json"
            )
        return McpResponse(ServedEpisode(service, partial(store.find, episode_id, client)))

    @router.websocket("/mcp")
    async def converse(socket: WebSocket, episode_id: str | None = None) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # uvicorn's word for a closed connection
            await socket.accept()
            async for frame in frames(socket, service.settings.idle_seconds):
                reply = await answer(frame, address_of(socket), episode_id)
                await socket.send_text(reply.decode())

    return router
