"""An agent turns an observation into an answer. This one asks a language model."""

import asyncio
import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from openai import APIStatusError, AsyncOpenAI, DefaultAsyncHttpxClient, OpenAIError, Timeout

from code_review_env.environments.episodes.answers import Answer, read_answer
from code_review_env.environments.episodes.text_prompt import text_prompt
from code_review_env.errors import UserError
from code_review_env.evaluation.parameters import DEFAULT_MAX_TOKENS, Sampling
from code_review_env.evaluation.replies import (
    NoAnswer,
    Reply,
    read_refused_call,
    read_reply,
    read_unparsed_call,
)
from code_review_env.evaluation.truncation import TokenCounts
from code_review_env.models import AnyObservation

DEFAULT_BASE_URL = "https://router.huggingface.co/v1"
DEFAULT_MODEL = "Qwen/Qwen2.5-72B-Instruct"

_CONTEXT_IS_FULL = re.compile(
    r"context.(length|window|size)|(prompt|input) is too long|maximum model length"
    r"|input.token.count|`inputs` tokens|reduce the length|maximum prompt length"
    r"|max_tokens must be at least 1, got -",
    re.IGNORECASE,
)
_REFUSALS = (400, 404, 413, 422)


class Agent(Protocol):
    async def answer(self, observation: AnyObservation) -> Answer: ...


class ModelCallFailed(RuntimeError):
    """No answer came, even after retries. That is not the model's failure, and has no score."""


class ContextFull(ModelCallFailed):
    """The conversation is longer than the model can read."""


class ModelAgent:
    """Any OpenAI-compatible endpoint. Rate limits and server errors are retried with back-off."""

    def __init__(
        self,
        model: str | None = None,
        base_url: str | None = None,
        *,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        is_default_limit: bool = False,
        temperature: float = 0.0,
        retries: int = 4,
        timeout: float = 600,
        extra_body: Mapping[str, Any] | None = None,
    ) -> None:
        self.model = model or os.environ.get("MODEL_NAME") or DEFAULT_MODEL
        self.base_url = base_url or os.environ.get("API_BASE_URL") or DEFAULT_BASE_URL
        self._key = (os.environ.get("HF_TOKEN") or os.environ.get("OPENAI_API_KEY") or "").strip()
        if not self._key and self.base_url == DEFAULT_BASE_URL:
            raise UserError("Set HF_TOKEN, or point API_BASE_URL at an endpoint that needs no key.")
        self._sampling = Sampling(max_tokens, temperature, is_default_limit)
        self._extra_body, self._retries, self._timeout = extra_body, retries, timeout
        if not self.base_url.lower().startswith(("http://", "https://")):
            raise UserError("The model's base URL must start with http:// or https://.")
        self._client = AsyncOpenAI(
            base_url=self.base_url,
            api_key=self._key or "none",
            max_retries=retries,
            timeout=Timeout(None, connect=5),
            http_client=DefaultAsyncHttpxClient(event_hooks={"response": [_forbid_a_free_try]}),
        )

    async def answer(self, observation: AnyObservation) -> Answer:
        reply, spent = await self.reply_to([{"role": "user", "content": text_prompt(observation)}])
        return read_answer(observation.env, reply.text, observation)._replace(**spent)

    async def reply_to(
        self, messages: Sequence[Any], tools: Sequence[Any] = (), counts: TokenCounts | None = None
    ) -> tuple[Reply, dict[str, Any]]:
        """Also gives what an `Answer` records of the call. Raises ModelCallFailed."""
        request = {"messages": messages, **({"tools": tools} if tools else {})}
        try:
            reply, sent = await self._ask_in_time(request)
        except OpenAIError as error:
            raise self._failure(error, has_tools=bool(tools)) from None
        except NoAnswer as error:
            kind = ContextFull if _CONTEXT_IS_FULL.search(str(error)) else ModelCallFailed
            raise kind(self._without_key(str(error))) from None
        try:
            (counts or TokenCounts()).check(messages, reply)
        except NoAnswer as error:
            raise ModelCallFailed(str(error)) from None
        return reply, {
            "prompt_tokens": reply.prompt_tokens,
            "completion_tokens": reply.completion_tokens,
            "cut_off": reply.finish_reason == "length",
            "filtered": reply.finish_reason == "content_filter",
            "sampling": None if sent == self._sampling.asked else sent,
        }

    def _failure(self, error: OpenAIError, has_tools: bool) -> ModelCallFailed:
        # The library's own message leaves out the code, and any body that isn't shaped as OpenAI's.
        body = error.response.text if isinstance(error, APIStatusError) else ""
        reason = f"{error} {body}" if re.fullmatch(r"Error code: \d+", str(error)) else error
        said = self._without_key(f"{type(error).__name__}: {reason}".strip())
        if isinstance(error, APIStatusError) and error.status_code in _REFUSALS:
            if _CONTEXT_IS_FULL.search(body):
                return ContextFull(said)
            if has_tools and "tool" in body.lower():
                return ModelCallFailed(f"For a model without tools, give --diff-only. {said}")
        return ModelCallFailed(said)

    async def _ask_in_time(self, request: dict[str, Any]) -> tuple[Reply, dict[str, Any]]:
        """The library's timeout is for each read, so a reply that trickles in never meets it."""
        for _ in range(self._retries + 1):
            with suppress(TimeoutError):
                async with asyncio.timeout(self._timeout):
                    return await self._ask(request)
        raise NoAnswer(f"The call timed out: no whole reply came within {self._timeout:g} s.")

    async def _ask(self, request: dict[str, Any]) -> tuple[Reply, dict[str, Any]]:
        """The reply, and the sampling parameters that the endpoint took."""
        sent = self._sampling.current
        while True:
            try:
                response = await self._client.chat.completions.with_raw_response.create(
                    model=self.model,
                    extra_body=self._extra_body,
                    **request,
                    **sent,
                )
            except APIStatusError as error:
                if refused := read_refused_call(error.body) or _unparsed_call(error.response):
                    return refused, sent
                if error.status_code not in (400, 422):
                    raise
                if self._sampling.adapt(sent, error.response.text):
                    sent = self._sampling.current
                elif shorter := self._sampling.shortened(sent, error.response.text):
                    sent = shorter
                else:
                    raise
            else:
                return read_reply(response.content), sent

    async def close(self) -> None:
        await self._client.close()

    def _without_key(self, message: str) -> str:
        """Some endpoints quote a key that they refuse."""
        return (message.replace(self._key, "***") if self._key else message)[:300]


def _unparsed_call(response: Any) -> Reply | None:
    """Without tools there was no call to get wrong, and the failure is the server's."""
    reply = read_unparsed_call(response.content) if response.status_code == 500 else None
    return reply if reply and "tools" in json.loads(response.request.content) else None


async def _forbid_a_free_try(response: Any) -> None:
    """The library would retry a malformed call as a server's error, and so hide it."""
    if response.status_code == 500:
        await response.aread()
        if _unparsed_call(response):
            response.headers["x-should-retry"] = "false"
