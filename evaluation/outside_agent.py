"""Plays an episode with any program, which gets its tools over MCP."""

import asyncio
import json
import os
import re
import secrets
import signal
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import getproxies_environment

import uvicorn
from mcp.types import CallToolResult
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from code_review_env.environments.episodes.mcp_tools import McpResponse, failure, tool_result
from code_review_env.environments.episodes.tools import Tool
from code_review_env.evaluation.playthrough import Playthrough
from code_review_env.evaluation.runs import Call, Message

OUTPUT_BYTES = 4000
_PARTING_SECONDS = 10  # for a command to end by itself, once its episode has
_POLL_SECONDS = 0.05
_SECRET, _SHORTEST_KEY = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE), 8
_WORDS = re.compile(r"\w.*")  # Python ends a group of exceptions with a line of dashes
# A subshell waits for our end of its input to close, as it does however `eval` ends, and then
# kills the command's process group.
_WITH_A_WATCHMAN = (
    'exec 9<&0 </dev/null; (read _ <&9; kill -9 0) >/dev/null 2>&1 & exec sh -c "$0" 9<&-'
)


class Crashed(RuntimeError):
    """The command failed before its episode was over. That may be anyone's fault."""


class CommandAgent(NamedTuple):
    command: str  # for the shell
    time_limit: float

    async def play(self, game: Playthrough) -> None:
        host = _Host(game)
        async with _endpoint(host) as url:
            with tempfile.TemporaryDirectory() as folder:
                prompt = Path(folder, "prompt.txt")
                prompt.write_text(game.begin_with_tools(), encoding="utf-8")
                status = await self._run(host, MCP_URL=url, PROMPT_FILE=str(prompt))
            async with host.turn:  # a call that is under way still counts
                host.is_open = False
        if host.fault:
            raise host.fault
        if status and not game.ending:
            game.ending = "crashed"
            last_words = "".join(_WORDS.findall(game.output)[-1:]).strip()[-200:]
            raise Crashed(f"The command crashed, with status {status}. {last_words}".strip())
        await game.give_up("timed_out" if status is None else "no_answer")

    async def _run(self, host: "_Host", **variables: str) -> int | None:
        """Its exit status, or None if it had to be stopped."""
        environment = os.environ | variables
        environment.pop("CODE_REVIEW_ENV_TOKEN", None)  # with which it could try its task first
        environment["no_proxy"] = environment["NO_PROXY"] = _without_a_proxy_for_loopback()
        shell = ["sh", "-c", _WITH_A_WATCHMAN, self.command]
        process = await asyncio.create_subprocess_exec(
            *(["cmd", "/c", self.command] if sys.platform == "win32" else shell),
            env=environment,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
        )
        assert process.stdout is not None
        listening = asyncio.create_task(_keep_the_end(process.stdout, host.game))
        try:
            clock = asyncio.get_running_loop().time
            deadline = clock() + self.time_limit
            # Not `wait`, which also waits for whatever the command has left running.
            while process.returncode is None and clock() < deadline and not host.fault:
                await asyncio.sleep(_POLL_SECONDS)
                if host.game.ending:
                    deadline = min(deadline, clock() + _PARTING_SECONDS)
            return process.returncode
        finally:
            with suppress(ProcessLookupError, PermissionError):
                process.kill() if sys.platform == "win32" else os.killpg(
                    process.pid, signal.SIGKILL
                )
            await asyncio.wait([listening], timeout=1)
            listening.cancel()


class _Host:
    def __init__(self, game: Playthrough) -> None:
        self.game, self.turn, self.is_open = game, asyncio.Lock(), True
        self.fault: Exception | None = None

    def tools(self) -> Sequence[type[Tool]]:
        return self.game.rules.tools

    async def call(self, name: str, arguments: Mapping[str, Any]) -> CallToolResult:
        async with self.turn:
            if self.is_open and not self.fault:
                number = f"call{len(self.game.transcript) // 2:05}"
                call = Call(id=number, name=name, arguments=json.dumps(arguments))
                self.game.transcript.append(Message(role="assistant", content="", calls=[call]))
                try:
                    return tool_result((await self.game.call(call)).content)
                except Exception as fault:
                    self.fault = fault
        raise failure("The episode has been stopped.")


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Ctrl-C is for `eval`


@asynccontextmanager
async def _endpoint(host: _Host) -> AsyncIterator[str]:
    """It has this one episode and no other route, so an agent can't choose or retry its task."""
    secret = secrets.token_hex(16)

    async def answer(request: Request) -> Response:
        is_ours = request.query_params.get("episode_id") == secret
        return McpResponse(host) if is_ours else PlainTextResponse("No such episode.", 404)

    app = Starlette(routes=[Route("/mcp", answer, methods=["POST"])])
    settings = uvicorn.Config(app, lifespan="off", ws="none", log_config=None, access_log=False)
    server = _Server(settings)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp?episode_id={secret}"
        serving = asyncio.create_task(server.serve([listener]))
        try:
            while not (server.started or serving.done()):
                await asyncio.sleep(0)
            yield url
        finally:
            server.should_exit = server.force_exit = True
            await serving


async def _keep_the_end(stream: asyncio.StreamReader, game: Playthrough) -> None:
    end = b""
    while data := await stream.read(1 << 16):
        end = _without_keys(end + data)[-OUTPUT_BYTES:]  # masked first, or the cut could split one
        game.output = end.decode(errors="replace")


def _without_keys(text: bytes) -> bytes:
    for name, value in os.environ.items():
        if _SECRET.search(name) and len(value := value.strip()) >= _SHORTEST_KEY:
            text = text.replace(os.fsencode(value), b"***")
    return text


def _without_a_proxy_for_loopback() -> str:
    given = getproxies_environment().get("no", "")
    return given if given == "*" else f"{given},127.0.0.1".lstrip(",")
