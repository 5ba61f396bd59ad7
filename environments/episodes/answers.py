"""Reads an action out of a model's answer. Every route does so here, in linear time."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from code_review_env.environments import spec_of
from code_review_env.environments.episodes.reading.json_objects import json_objects
from code_review_env.environments.episodes.reading.programs import find_program
from code_review_env.environments.episodes.reading.thinking import without_thinking
from code_review_env.models import AnyAction, EpisodeObservation
from code_review_env.tasks.field_types import MAX_CODE_BYTES, EnvName

__all__ = ["Answer", "encodable", "json_objects", "read_answer", "read_code"]

_ANSWER_TAGS = re.compile(r"\A\s*+<answer>|</answer>\s*+\Z", re.IGNORECASE)
# Reading takes up to 50 bytes for a character and 1 KB for a line. An answer comes before a
# model's babble or after its thinking, so of a longer text only the two ends are read.
_HEAD_CHARS, _TAIL_CHARS = 256 << 10, 512 << 10
_HEAD_LINES, _TAIL_LINES = 10_000, 30_000


class Answer(NamedTuple):
    action: AnyAction
    text: str = ""  # what the model said
    readable: bool = True
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cut_off: bool = False  # by the limit on tokens
    filtered: bool = False  # by the endpoint's content filter
    sampling: Mapping[str, Any] | None = None  # as sent, if the endpoint refused the run's own


def read_answer(env: EnvName, text: str, seen: EpisodeObservation | None = None) -> Answer:
    """An unreadable answer is the model's failure: a forfeit, or its text sent as the code.

    `seen` is what the model answered. Without it, the task's names are inferred from the answer.
    """
    text = encodable(text)
    said = without_thinking(_ends_of(text.removeprefix("\ufeff")))
    action, readable = spec_of(env).environment_type.read_action(_ANSWER_TAGS.sub("", said), seen)
    return Answer(action, text, readable)


def _ends_of(text: str) -> str:
    if len(text) > _HEAD_CHARS + _TAIL_CHARS:
        text = f"{text[:_HEAD_CHARS]}\n{text[-_TAIL_CHARS:]}"
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") <= _HEAD_LINES + _TAIL_LINES:
        return text
    head, tail = text.split("\n", _HEAD_LINES)[:-1], text.rsplit("\n", _TAIL_LINES)[1:]
    return "\n".join(head + tail)


def read_code(said: str, given: str = "", prompt: str = "") -> tuple[str, bool]:
    """The program in an answer, or else its text, and which of the two it is.

    `given` is the program that the model was shown, in `prompt`.
    """
    found = find_program(said, given, prompt)
    code = (said if found is None else found).encode("utf-8", "replace")[:MAX_CODE_BYTES]
    return code.decode(errors="ignore"), found is not None


def encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 can't."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
