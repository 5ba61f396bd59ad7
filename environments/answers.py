"""Reads an action out of a model's answer, which may come in prose or code fences."""

import ast
import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from code_review_env.environments import spec_of
from code_review_env.graders.syntax import TooDeep, parse
from code_review_env.models import (
    AnyAction,
)
from code_review_env.tasks.field_types import MAX_CODE_BYTES, EnvName

_THINKING = re.compile(r"\A.*</think>", re.DOTALL)
_FENCED = re.compile(
    r"(?P<fence>`{3,}|~{3,})[ \t]*[\w+-]*[ \t]*\n(?P<code>.*?)(?:(?P=fence)[ \t]*$|\Z)",
    re.DOTALL | re.MULTILINE,
)
_CODE_START = re.compile(r"^(?:async def|def|class|import|from) \w|^@\w", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:async def|def|class) (\w+)", re.MULTILINE)
_MOST_CANDIDATES = 50


class Answer(NamedTuple):
    action: AnyAction
    text: str = ""  # what the model said
    readable: bool = True
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cut_off: bool = False  # by the limit on tokens


def read_answer(env: EnvName, text: str) -> Answer:
    """An unreadable answer is the model's failure: a forfeit, or its text sent as the code."""
    text = text.encode("utf-8", "replace").decode()
    said = _THINKING.sub("", text.replace("\r\n", "\n"))
    action, readable = spec_of(env).environment_type.read_action(said)
    return Answer(action, text, readable)


def read_code(said: str) -> tuple[str, bool]:
    """The program in an answer, or else its text, and which of the two it is."""
    found = _code(said)
    code = (said if found is None else found).encode()[:MAX_CODE_BYTES].decode(errors="ignore")
    return code, found is not None


def json_objects(text: str) -> Iterator[dict[Any, Any]]:
    starts = [brace.start() for brace in re.finditer(r"\{\s*[\"']", text)]
    for start in reversed(starts[-_MOST_CANDIDATES:]):
        try:
            yield json.JSONDecoder(strict=False).raw_decode(text, start)[0]
        except (ValueError, RecursionError):
            continue


def _code(text: str) -> str | None:
    blocks = [textwrap.dedent(block["code"]) for block in _FENCED.finditer(text)]
    if _is_program(text):
        return text
    if blocks:
        # Models quote the broken code before the repair, and show a usage example after it.
        return max(reversed(blocks), key=lambda block: len(set(_DEFINITION.findall(block))))
    for fields in json_objects(text):
        if isinstance(code := fields.get("fixed_code", fields.get("code")), str):
            return code.encode("utf-8", "replace").decode()
    if start := _CODE_START.search(text):
        # Prose may follow, so drop paragraphs from the end until it compiles.
        paragraphs = re.split(r"\n(?=[^\s])", text[start.start() :])
        ends = range(len(paragraphs), max(0, len(paragraphs) - _MOST_CANDIDATES), -1)
        candidates = ("\n".join(paragraphs[:end]) for end in ends)
        return next(filter(_is_program, candidates), text[start.start() :])
    return None


def _is_program(text: str) -> bool:
    try:
        tree = parse(text)
    except TooDeep:
        return False
    return tree is not None and not all(isinstance(n, ast.Expr | ast.AnnAssign) for n in tree.body)
