"""The sampling parameters of a request, adapted to what the endpoint refuses."""

import re
import sys
from collections.abc import Iterable
from typing import Any

from code_review_env.environments import spec_of

DEFAULT_MAX_TOKENS = 1024
DEFAULT_WHEN_EXPLORING = 4096  # a review holds a reproducer for each finding
# `max_completion_tokens` counts hidden reasoning, which would use up the default before any answer.
DEFAULT_WITH_REASONING = 25_000

_UNSUPPORTED = re.compile(r"unsupported|(?:not|n't) support|only the default|deprecated", re.I)
# vLLM refuses a request whose limit doesn't fit the window, however short the answer would be.
_LIMIT_DOES_NOT_FIT = re.compile(r"is too large: \d|\d in the completion|\d output tokens")


def default_max_tokens(envs: Iterable[str]) -> int:
    explores = any(spec_of(env).environment_type.is_explored for env in set(envs))
    return DEFAULT_WHEN_EXPLORING if explores else DEFAULT_MAX_TOKENS


class Sampling:
    """It goes by the refusal, since a model's name says nothing behind a proxy or a deployment."""

    def __init__(self, max_tokens: int, temperature: float, is_default: bool = False) -> None:
        self._is_default = is_default or max_tokens == DEFAULT_MAX_TOKENS
        self.asked: dict[str, Any] = {"max_tokens": max_tokens, "temperature": temperature}
        self.current = self.asked

    def adapt(self, sent: dict[str, Any], refusal: str) -> bool:
        """Whether `current` now lacks something that was sent and refused."""
        if not _UNSUPPORTED.search(refusal):
            return False
        refused = [name for name in self.asked if name in sent and name in refusal]
        for name in refused:
            if name in self.current:  # or a call under way at the same time has heard it first
                self._give_up(name)
        return bool(refused)

    def shortened(self, sent: dict[str, Any], refusal: str) -> dict[str, Any] | None:
        """For this call alone, if it is our own default that leaves the conversation no room."""
        can_shrink = self._is_default and sent.get("max_tokens", 0) > DEFAULT_MAX_TOKENS
        if can_shrink and _LIMIT_DOES_NOT_FIT.search(refusal):
            return sent | {"max_tokens": sent["max_tokens"] // 2}
        return None

    def _give_up(self, name: str) -> None:
        self.current = dict(self.current)
        value = self.current.pop(name)
        instead = "Its own default applies."
        if name == "max_tokens":
            limit = DEFAULT_WITH_REASONING if self._is_default else value
            self.current["max_completion_tokens"] = limit
            instead = f"Sending max_completion_tokens={limit}, which includes reasoning."
        print(f"The endpoint refuses {name}={value}. {instead}", file=sys.stderr)
