"""Notices an endpoint that drops part of a conversation without saying so, as Ollama does."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from code_review_env.environments.episodes.reading.thinking import without_thinking
from code_review_env.evaluation.replies import NoAnswer, Reply

_WORD = re.compile(r"[^\W_]+")  # each is at least one token
_LEAST_WINDOW = 512  # an endpoint whose counts never reach this has no real ones
_SLACK = 0.05  # a router's providers each count the same conversation a little differently


class TokenCounts:
    """Of one conversation, which only grows. So must the count of its tokens."""

    def __init__(self) -> None:
        self._messages = 0
        self._least = 0  # tokens in those messages
        self._thinking = 0  # at most. A chat template may leave it out of later turns.
        self._are_real = False

    def check(self, messages: Sequence[Mapping[str, Any]], reply: Reply) -> None:
        """Raises NoAnswer if the model read less than it was sent."""
        new, self._messages = messages[self._messages :], len(messages)
        texts = (message["content"] for message in new if message["role"] != "assistant")
        self._least += sum(len(_WORD.findall(text)) for text in texts)
        # Some endpoints count cached tokens apart.
        read = reply.prompt_tokens + reply.cached_tokens
        self._are_real |= reply.prompt_tokens >= _LEAST_WINDOW
        if self._are_real and 0 < read < self._least * (1 - _SLACK):
            raise NoAnswer(
                f"The endpoint dropped part of the conversation: it read {reply.prompt_tokens} "
                f"tokens of at least {self._least}. Give it a larger context window "
                "(for Ollama, set OLLAMA_CONTEXT_LENGTH)."
            )
        self._least = max(self._least, reply.prompt_tokens - self._thinking)
        has_echoes = any(value for echo in reply.echoes for value in echo.values())
        if has_echoes or without_thinking(reply.text).strip() != reply.text.strip():
            self._thinking += reply.completion_tokens
