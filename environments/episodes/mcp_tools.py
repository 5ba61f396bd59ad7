"""An episode's tools over MCP, for whoever holds the episode: the server, or `eval`."""

import asyncio
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any, Protocol

from mcp import McpError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic_core import from_json
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message, Receive, Scope, Send

from code_review_env.environments.episodes.base import MISTAKE
from code_review_env.environments.episodes.dispatcher import NAME
from code_review_env.environments.episodes.tools import Tool
from code_review_env.errors import quoted

_VERSION = version(NAME)
_METHODS = ("initialize", "ping", "tools/list", "tools/call")


class Host(Protocol):
    """Either method raises McpError for what is not the model's doing."""

    def tools(self) -> Sequence[type[Tool]]: ...
    async def call(self, name: str, arguments: Mapping[str, Any]) -> types.CallToolResult: ...


def listing(tools: Sequence[type[Tool]]) -> types.ListToolsResult:
    described = [
        types.Tool(name=tool.name, description=tool.description(), inputSchema=tool.input_schema())
        for tool in tools
    ]
    return types.ListToolsResult(tools=described)


def tool_result(reply: str, meta: dict[str, Any] | None = None) -> types.CallToolResult:
    content = types.TextContent(type="text", text=reply)
    return types.CallToolResult(content=[content], isError=reply.startswith(MISTAKE), _meta=meta)


def failure(message: str, code: int = types.INTERNAL_ERROR, **data: Any) -> McpError:
    return McpError(types.ErrorData(code=code, message=message, data=data or None))


class McpResponse(Response):
    """Answers one request of streamable HTTP, whose body has not been read.

    The episode is all the state that there is, so MCP keeps no session of its own.
    """

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self._server = host, Server[None, Any](NAME, _VERSION)
        # The SDK's decorators would check arguments themselves, and blame a tool for our faults.
        self._server.request_handlers[types.ListToolsRequest] = self._list
        self._server.request_handlers[types.CallToolRequest] = self._call

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The answer is always JSON, and curl names neither type.
        MutableHeaders(scope=scope).update(
            dict.fromkeys(("accept", "content-type"), "application/json")
        )
        body = await Request(scope, receive).body()
        if refusal := _unknown_method(body):
            return await JSONResponse(refusal)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        transport = StreamableHTTPSessionManager(self._server, json_response=True, stateless=True)
        async with transport.run():
            await transport.handle_request(scope, receive_again, send)

    async def _list(self, request: types.ListToolsRequest) -> types.ServerResult:
        return types.ServerResult(listing(self._host.tools()))

    async def _call(self, request: types.CallToolRequest) -> types.ServerResult:
        calling = self._host.call(request.params.name, request.params.arguments or {})
        # A step must hold its episode to its end even if the client leaves, or two could overlap.
        return types.ServerResult(await asyncio.shield(calling))


def _unknown_method(body: bytes) -> dict[str, Any] | None:
    """The answer to such a request. The SDK would blame its parameters."""
    try:
        request = from_json(body)
    except ValueError:
        return None
    match request:
        case {"jsonrpc": "2.0", "id": int() | str() as id_, "method": str(method)}:
            if method not in _METHODS:
                message = f"Method not found: {quoted(method)}."
                error = {"code": types.METHOD_NOT_FOUND, "message": message}
                return {"jsonrpc": "2.0", "id": id_, "error": error}
    return None
