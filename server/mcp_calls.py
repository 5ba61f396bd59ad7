"""MCP calls on the server's episodes, and OpenEnv's own dialect of them."""

import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from mcp import McpError, types
from openenv.core.env_server.mcp_types import JsonRpcErrorCode, JsonRpcRequest
from pydantic import ValidationError

from code_review_env.environments.episodes.base import MISTAKE, NO_MORE_CALLS
from code_review_env.environments.episodes.dispatcher import ENVIRONMENTS
from code_review_env.environments.episodes.mcp_tools import failure, listing, tool_result
from code_review_env.environments.episodes.tools import Tool
from code_review_env.errors import RETRY_AFTER_SECONDS, Overloaded, UserError, describe, quoted
from code_review_env.server.faults import report_fault
from code_review_env.server.service import Service, Session
from code_review_env.server.store import EpisodeStore

NO_EPISODE_ID = "Begin an episode with POST /reset, and connect to /mcp?episode_id=ITS_ID."


class ServedEpisode:
    """A `Host`. Every call is an ordinary step, under the same queue, limits and metrics."""

    def __init__(self, service: Service, find: Callable[[], Session]) -> None:
        self._service, self._find = service, find

    def tools(self) -> Sequence[type[Tool]]:
        """Before a reset, those of the environment that it would start."""
        with _as_protocol_errors():
            name = self._find().environment.state.env or self._service.settings.default
        return ENVIRONMENTS[name].tools

    async def call(self, name: str, arguments: Mapping[str, Any]) -> types.CallToolResult:
        with _as_protocol_errors():
            running = (session := self._find()).environment.require_running()
            try:
                seen = await self._service.step(session, running.tool(name).action(arguments))
            except UserError as mistake:
                return tool_result(f"{MISTAKE}{NO_MORE_CALLS if running.state.done else mistake}")
        reply = running.tool_reply(seen)
        if seen.done and seen.feedback not in reply:
            reply = f"{seen.feedback}\n\n{reply}"
        return tool_result(reply, {"reward": seen.reward, "done": seen.done})


class OpenEnvDialect:
    """Single JSON-RPC calls, with no handshake. The param `session_id` names the episode."""

    def __init__(self, service: Service, store: EpisodeStore) -> None:
        self._service, self._store = service, store

    async def answer(self, body: object, client: str, own: Session | None = None) -> dict[str, Any]:
        """`own` is the session of a WebSocket, or of an id in its address."""
        try:
            request = JsonRpcRequest.model_validate(body)
        except ValidationError as error:
            return refusal(types.INVALID_REQUEST, f"Invalid request: {describe(error)}")
        try:
            with _as_protocol_errors():
                outcome = {"result": await self._result(request, client, own)}
        except McpError as refused:
            outcome = {"error": refused.error.model_dump()}
        return {"jsonrpc": "2.0", "id": request.id, **outcome}

    async def _result(self, request: JsonRpcRequest, client: str, own: Session | None) -> Any:
        named = request.params.get("session_id")

        def find() -> Session:
            if not (own or named):
                raise UserError(NO_EPISODE_ID)
            return own or self._store.find(str(named), client)

        episode = ServedEpisode(self._service, find)
        match request.method:
            case "ping":
                return {}
            case "tools/list":
                default = ENVIRONMENTS[self._service.settings.default].tools
                return _plain(listing(episode.tools() if own or named else default))
            case "tools/call":
                call = types.CallToolRequestParams.model_validate(request.params)
                result = _plain(await episode.call(call.name, call.arguments or {}))
                return result | {"data": result["content"][0]["text"]}
            case "openenv/session/create":
                session = Session(self._service.new_environment(), client)
                self._store.add(new_id := uuid.uuid4().hex, session, claimed=True)
                return {"session_id": new_id}
            case "openenv/session/close":
                self._store.find(str(named), client)
                self._store.drop(str(named))
                return {"session_id": named, "closed": True}
        advice = f" {NO_EPISODE_ID}" * (request.method == "initialize")
        raise failure(
            f"Method not found: {quoted(request.method)}.{advice}", types.METHOD_NOT_FOUND
        )


def refusal(code: int, message: str) -> dict[str, Any]:
    """Of a request whose id can't be read."""
    return {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}}


def _plain(result: types.Result) -> dict[str, Any]:
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)


@contextmanager
def _as_protocol_errors() -> Iterator[None]:
    try:
        yield
    except McpError:
        raise
    except ValidationError as error:
        raise failure(describe(error), types.INVALID_PARAMS) from None
    except UserError as error:
        raise failure(str(error), types.INVALID_PARAMS) from None
    except Overloaded as full:
        busy = JsonRpcErrorCode.SERVER_ERROR.value
        raise failure(str(full), busy, retry_after=RETRY_AFTER_SECONDS) from None
    except Exception as fault:
        raise failure(report_fault(fault)) from None
