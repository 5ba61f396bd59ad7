"""Reads a chat completion, which endpoints send in many dialects."""

import json
from typing import Any, NamedTuple

from code_review_env.environments.answers import encodable
from code_review_env.evaluation.runs import Call

REFUSED_CALL = "tool_use_failed"
_ECHOED = ("reasoning_content", "reasoning_details", "extra_content")
# The endpoint gave up, so whatever text came is not the model's whole answer.
_FAILURES = ("error", "abort", "cancel", "timeout", "insufficient_system_resource")


class NoAnswer(Exception):
    pass


class Reply(NamedTuple):
    text: str
    finish_reason: str
    prompt_tokens: int
    completion_tokens: int
    calls: tuple[Call, ...] = ()
    reasoning: str = ""
    # What some endpoints must be sent again: the message's own fields, then those of each call.
    echoes: tuple[dict[str, Any], ...] = ({},)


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
        asked = message.get("tool_calls") or []
        calls = tuple(map(_call, asked))
        echoes = tuple({k: part[k] for k in _ECHOED if part.get(k)} for part in (message, *asked))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise NoAnswer("The endpoint's reply is not a chat completion.") from None
    tokens = [_count(fields.get("usage"), f"{side}_tokens") for side in ("prompt", "completion")]
    reasoning = str(message.get("reasoning_content") or message.get("reasoning") or "")
    return Reply(encodable(text), reason, tokens[0], tokens[1], calls, encodable(reasoning), echoes)


def read_refused_call(error: object) -> Reply | None:
    """Groq checks a model's call itself, and answers a malformed one with an error."""
    if isinstance(error, dict) and error.get("code") == REFUSED_CALL:
        return Reply(encodable(str(error.get("failed_generation") or "")), REFUSED_CALL, 0, 0)
    return None


def _call(fields: Any) -> Call:
    function = fields["function"]
    arguments = function.get("arguments") or "{}"
    texts = {
        "id": fields.get("id") or "",
        "name": function.get("name") or "",
        "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
    }
    return Call(**{name: encodable(str(text)) for name, text in texts.items()})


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
