"""The typed client, for every environment. It is async; `.sync()` gives a blocking one."""

import asyncio
import json
import os
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from openenv.core.client_types import StepResult
from openenv.core.env_client import EnvClient
from pydantic import BaseModel
from websockets.exceptions import ConnectionClosed, InvalidStatus

from code_review_env.models import OBSERVATION_TYPES, AnyAction, AnyObservation, EpisodeState

Message = dict[str, Any]

_MESSAGE_TOO_BIG = 1009
_LONGEST_PAUSE_SECONDS = 5


class ServerError(RuntimeError):
    """The server refused or failed a request. The episode is as it was."""

    def __init__(self, message: str, code: str = "UNKNOWN", retry_after: float = 0) -> None:
        super().__init__(message)
        self.code, self.retry_after = code, retry_after


class CodeReviewEnv(EnvClient[AnyAction, AnyObservation, EpisodeState]):
    """Waits while the server is full, and replays its episode after losing the connection.

    It keeps trying for `retry_for_s` seconds. `token` defaults to CODE_REVIEW_ENV_TOKEN. Other
    arguments are those of OpenEnv's `EnvClient`.
    """

    def __init__(
        self,
        base_url: str | None = None,
        *args: Any,
        token: str | None = None,
        retry_for_s: float = 120,
        **kwargs: Any,
    ) -> None:
        if len(args) < 2:
            # A step may wait its turn behind many slow ones. Pings notice a dead server.
            kwargs.setdefault("message_timeout_s", 3600)
        if token := (token or os.environ.get("CODE_REVIEW_ENV_TOKEN", "")).strip():
            kwargs["headers"] = {
                "Authorization": f"Bearer {token}",
                **(kwargs.get("headers") or {}),
            }
        super().__init__(base_url, *args, **kwargs)
        self._retry_for_s = retry_for_s
        # The running episode's messages, each with the gist of its answer.
        self._episode: list[tuple[Message, object]] = []
        self._episode_socket: object = None

    def _step_payload(self, action: AnyAction | Mapping[str, Any]) -> Message:
        return action.model_dump() if isinstance(action, BaseModel) else dict(action)

    def _parse_result(self, payload: Message) -> StepResult[AnyObservation]:
        fields = {**payload["observation"], "reward": payload["reward"], "done": payload["done"]}
        observation: Any = OBSERVATION_TYPES[fields["env"]].model_validate(fields)
        return StepResult(observation, payload["reward"], payload["done"], observation.metadata)

    def _parse_state(self, payload: Message) -> EpisodeState:
        return EpisodeState.model_validate(payload)

    async def _connect_async(self) -> "CodeReviewEnv":
        try:
            await super()._connect_async()
        except ConnectionError as error:
            refusal = error.__cause__
            if isinstance(refusal, InvalidStatus) and refusal.response.status_code == 401:
                advice = "Pass the right `token`, or set CODE_REVIEW_ENV_TOKEN."
                raise ServerError(
                    f"The server refused us (401). {advice}", "UNAUTHORIZED"
                ) from None
            raise
        return self

    async def _send_and_receive(self, message: Message) -> Message:
        give_up_at, pause = None, 0.1
        while True:
            try:
                return await self._play(message)
            except (ServerError, ConnectionClosed, ConnectionError) as error:
                if not self._may_pass(error):
                    raise
                give_up_at = give_up_at or time.monotonic() + self._retry_for_s
                wait = getattr(error, "retry_after", 0) + random.uniform(0, pause)
                if time.monotonic() + wait > give_up_at:
                    raise
                await asyncio.sleep(wait)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _may_pass(self, error: Exception) -> bool:
        if isinstance(error, ServerError):
            return error.code == "CAPACITY_REACHED"
        # A server that has never answered is more likely a wrong URL than a passing fault.
        return self._episode_socket is not None or isinstance(error, ConnectionClosed)

    async def _play(self, message: Message) -> Message:
        await self._ensure_connected()
        if self._ws is not self._episode_socket and message["type"] != "reset":
            await self._replay()
        answer = await self._exchange(message)
        self._episode_socket = self._ws
        if message["type"] == "reset":
            drawn = answer["data"]["observation"]["metadata"]
            pinned = {**message["data"], "seed": drawn["seed"], "episode_id": drawn["episode_id"]}
            self._episode = [({"type": "reset", "data": pinned}, _gist(answer))]
        elif message["type"] == "step":
            self._episode.append((message, _gist(answer)))
        return answer

    async def _replay(self) -> None:
        """Episodes are deterministic, so any server with the same pack can take one over."""
        for message, gist in self._episode:
            if _gist(await self._exchange(message)) != gist:
                raise ServerError(
                    "The connection was lost, and the episode went differently when replayed. "
                    "Call reset to start another.",
                    "REPLAY_DIVERGED",
                )
        self._episode_socket = self._ws

    async def _exchange(self, message: Message) -> Message:
        # Not `_send`, which would reconnect unnoticed and so step in an empty session.
        assert self._ws is not None
        try:
            with suppress(ConnectionClosed):  # a full server says why before it hangs up
                await self._ws.send(json.dumps(message))
            answer = await self._receive()
        except ConnectionClosed as closed:
            if closed.rcvd and closed.rcvd.code == _MESSAGE_TOO_BIG:
                raise ServerError("The message is over the server's size limit.") from None
            raise
        if answer["type"] == "error":
            error = answer["data"]
            raise ServerError(error["message"], error["code"], error.get("retry_after", 0))
        return answer


def _gist(answer: Message) -> object:
    data = answer["data"]
    return data["reward"], data["done"], data["observation"]["metadata"]
