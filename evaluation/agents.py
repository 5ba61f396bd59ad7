"""An agent turns an observation into an answer. This one asks a language model."""

import os
from collections.abc import Mapping
from typing import Any, Protocol

from openai import AsyncOpenAI, OpenAIError, Timeout

from code_review_env.environments.answers import Answer, read_answer
from code_review_env.errors import UserError
from code_review_env.models import AnyObservation

DEFAULT_BASE_URL = "https://router.huggingface.co/v1"
DEFAULT_MODEL = "Qwen/Qwen2.5-72B-Instruct"


class Agent(Protocol):
    async def answer(self, observation: AnyObservation) -> Answer: ...


class ModelCallFailed(RuntimeError):
    """No answer came, even after retries. That is not the model's failure, and has no score."""


class ModelAgent:
    """Any OpenAI-compatible endpoint. Rate limits and server errors are retried with back-off."""

    def __init__(
        self,
        model: str | None = None,
        base_url: str | None = None,
        *,
        max_tokens: int = 1024,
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
        self._sampling: dict[str, Any] = {"max_tokens": max_tokens, "temperature": temperature}
        self._extra_body = extra_body
        if not self.base_url.lower().startswith(("http://", "https://")):
            raise UserError("The model's base URL must start with http:// or https://.")
        self._client = AsyncOpenAI(
            base_url=self.base_url,
            api_key=self._key or "none",
            max_retries=retries,
            timeout=Timeout(timeout, connect=5),
        )

    async def answer(self, observation: AnyObservation) -> Answer:
        try:
            reply = await self._client.chat.completions.create(
                model=self.model,
                messages=[{"role": "user", "content": observation.prompt}],
                extra_body=self._extra_body,
                **self._sampling,
            )
            answer = read_answer(observation.env, reply.choices[0].message.content or "")
        except OpenAIError as error:
            raise ModelCallFailed(self._without_key(f"{type(error).__name__}: {error}")) from None
        except (AttributeError, IndexError, TypeError, ValueError):
            raise ModelCallFailed("The endpoint's reply is not a chat completion.") from None
        return answer._replace(
            prompt_tokens=getattr(reply.usage, "prompt_tokens", None) or 0,
            completion_tokens=getattr(reply.usage, "completion_tokens", None) or 0,
            cut_off=reply.choices[0].finish_reason == "length",
        )

    async def close(self) -> None:
        await self._client.close()

    def _without_key(self, message: str) -> str:
        """Some endpoints quote a key that they refuse."""
        return (message.replace(self._key, "***") if self._key else message)[:300]
