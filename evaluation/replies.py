"""Reads a chat completion, which endpoints send in many dialects."""

import json
import re
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from code_review_env.environments.episodes.answers import encodable
from code_review_env.evaluation.runs import Call

REFUSED_CALL = "tool_use_failed"
_ECHOED = ("reasoning", "reasoning_content", "reasoning_details", "extra_content")
# How a server says that it can't parse what its own model wrote, which some then quote.
_UNPARSED_CALL = re.compile(
    r"error parsing tool call(?:: raw='(?P<ollama>.*)', err=)?"
    r"|XML syntax error on line|expected element type <|failed to parse JSON: "  # Ollama too
    r"|Failed to parse input at pos \d+:? ?(?P<llama_cpp>.*)",
    re.DOTALL,
)
_MALFORMED = "malformed_function_call"  # in Gemini's finish_reason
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
    cached_tokens: int = 0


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
        reason = REFUSED_CALL if _MALFORMED in reason else reason
        may_be_empty = reason in ("content_filter", REFUSED_CALL)
        message = (choice.get("message") or {}) if may_be_empty else choice["message"]
        text = _text(message.get("content") or "")
        asked = [] if reason == REFUSED_CALL else _calls_in(message)
        calls = tuple(map(_call, asked))
        echoes = tuple(map(_echo, (message, *asked)))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise NoAnswer("The endpoint's reply is not a chat completion.") from None
    usage = fields.get("usage")
    read, written = (_count(usage, f"{side}_tokens") for side in ("prompt", "completion"))
    cached = _count(usage, "prompt_tokens_details", "cached_tokens")
    reasoning = encodable(str(message.get("reasoning_content") or message.get("reasoning") or ""))
    return Reply(encodable(text), reason, read, written, calls, reasoning, echoes, cached)


def read_refused_call(error: object) -> Reply | None:
    """Groq checks a model's call itself, and answers a malformed one with an error."""
    if isinstance(error, dict) and error.get("code") == REFUSED_CALL:
        return Reply(encodable(str(error.get("failed_generation") or "")), REFUSED_CALL, 0, 0)
    return None


def read_unparsed_call(body: bytes) -> Reply | None:
    """Ollama and llama.cpp answer a malformed call with an error of the server."""
    try:
        error = json.loads(body)["error"]
        found = _UNPARSED_CALL.search(error if isinstance(error, str) else error["message"])
    except (LookupError, TypeError, ValueError, RecursionError):
        return None
    if not found:
        return None
    return Reply(encodable(found["ollama"] or found["llama_cpp"] or ""), REFUSED_CALL, 0, 0)


def _calls_in(message: Any) -> list[Any]:
    old_style = message.get("function_call")
    return message.get("tool_calls") or ([{"function": old_style}] if old_style else [])


def _echo(part: Any) -> dict[str, Any]:
    """Empty ones too: DeepSeek refuses a history that lacks them."""
    kept = {name: part[name] for name in _ECHOED if part.get(name) is not None}
    return dict(json.loads(encodable(json.dumps(kept, ensure_ascii=False))))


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


def _count(usage: Any, *path: str) -> int:
    """Only bookkeeping, so nothing in it may cost an answer."""
    try:
        return max(0, round(float(reduce(getitem, path, usage))))
    except (LookupError, TypeError, ValueError, OverflowError):
        return 0
