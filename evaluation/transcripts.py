"""Transcripts as the page shows them."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from code_review_env.evaluation.runs import Call, Episode, Message

PAGE_CHARS = 10_000_000  # of transcripts; a browser is slow to open many times that
_SHORTEST_CLIP = 400


class Turn(NamedTuple):
    message: Message
    calls: list[tuple[Call, Message | None]]  # each with its answer, unless the episode was lost


def turns(transcript: list[Message]) -> list[Turn]:
    answers = {message.call_id: message for message in transcript if message.role == "tool"}
    return [
        Turn(message, [(call, answers.get(call.id)) for call in message.calls])
        for message in transcript
        if message.role != "tool"
    ]


def spelled_out(arguments: str | Mapping[str, Any]) -> str:
    """A call's arguments or an action, with code on its own lines. Bad JSON stays as it is."""
    try:
        fields = json.loads(arguments) if isinstance(arguments, str) else arguments
        return "\n".join(_fields(fields)) if isinstance(fields, dict) else str(arguments)
    except (ValueError, RecursionError):
        return str(arguments)


def _fields(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and value:
        for index, inner in enumerate(value):
            yield from _fields(inner, f"{name}[{index}]")
    elif isinstance(value, str) and value:
        yield f"{name}:\n{value.rstrip()}" if "\n" in value else f"{name}: {value}"
    else:
        yield f"{name}: {json.dumps(value)}"


def longest_text(episodes: Iterable[Episode]) -> int:
    """The length to clip each text to, so that all of them fit the page."""
    lengths = [len(text) for episode in episodes for text in _texts(episode) if text]
    too_long = bisect_right(
        range(PAGE_CHARS + 1), PAGE_CHARS, key=lambda most: sum(min(n, most) for n in lengths)
    )
    return max(too_long - 1, _SHORTEST_CLIP)


def _texts(episode: Episode) -> Iterator[str]:
    for message in episode.transcript:
        yield from (message.content, message.reasoning, *(c.arguments for c in message.calls))
    if not episode.transcript:
        yield from {step.prompt for step in episode.steps}
        yield from (text for step in episode.steps for text in (step.answer, step.feedback))


def clipped(text: str, most: int) -> str:
    """Both ends stay, since an error comes last."""
    if len(text) <= most:
        return text
    gap = f"\n[{len(text) - most:,} more characters are in the run file]\n"
    return text[: most - most // 2] + gap + text[-(most // 2) :]
