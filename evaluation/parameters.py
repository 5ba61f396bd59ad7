"""The sampling parameters of a request, adapted to what the endpoint refuses."""

import re
import sys
from typing import Any

DEFAULT_MAX_TOKENS = 1024
# `max_completion_tokens` counts hidden reasoning, which would use up the default before any answer.
DEFAULT_WITH_REASONING = 25_000

_UNSUPPORTED = re.compile(r"unsupported|(?:not|n't) support|only the default|deprecated", re.I)


class Sampling:
    """It goes by the refusal, since a model's name says nothing behind a proxy or a deployment."""

    def __init__(self, max_tokens: int, temperature: float) -> None:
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

    def _give_up(self, name: str) -> None:
        self.current = dict(self.current)
        value = self.current.pop(name)
        instead = "Its own default applies."
        if name == "max_tokens":
            limit = DEFAULT_WITH_REASONING if value == DEFAULT_MAX_TOKENS else value
            self.current["max_completion_tokens"] = limit
            instead = f"Sending max_completion_tokens={limit}, which includes reasoning."
        print(f"The endpoint refuses {name}={value}. {instead}", file=sys.stderr)
