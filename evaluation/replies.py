"""Reads a chat completion, which endpoints send in many dialects."""

import json
from typing import Any, NamedTuple

# The endpoint gave up, so whatever text came is not the model's whole answer.
_FAILURES = ("error", "abort", "cancel", "timeout", "insufficient_system_resource")


class NoAnswer(Exception):
    pass


class Reply(NamedTuple):
    text: str
    finish_reason: str
    prompt_tokens: int
    completion_tokens: int


def read_reply(body: bytes) -> Reply:
    """Of a response with status 200, which may report a failure all the same."""
    try:
        fields = json.loads(body.decode("utf-8-sig", "replace"))
        if error := fields.get("error") or fields["choices"][0].get("error"):
            raise NoAnswer(f"The endpoint reported an error: {error}")
        choice = fields["choices"][0]
        reason = str(choice.get("finish_reason") or "").lower()
        if any(failure in reason for failure in _FAILURES):
            raise NoAnswer(f"The endpoint broke off, with the finish_reason {reason}.")
        message = (choice.get("message") or {}) if reason == "content_filter" else choice["message"]
        text = _text(message.get("content") or "")
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise NoAnswer("The endpoint's reply is not a chat completion.") from None
    usage = fields.get("usage")
    return Reply(text, reason, _count(usage, "prompt_tokens"), _count(usage, "completion_tokens"))


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type", "text") == "text")


def _count(usage: Any, name: str) -> int:
    """Only bookkeeping, so nothing in it may cost an answer."""
    try:
        return max(0, round(float(usage[name])))
    except (LookupError, TypeError, ValueError, OverflowError):
        return 0
