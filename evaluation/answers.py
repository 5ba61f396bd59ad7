"""Reads an action out of a model's answer, which may come in prose or code fences."""

import ast
import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError

from code_review_env.graders.syntax import TooDeep, parse
from code_review_env.models import (
    MAX_COMMENT_CHARS,
    AnyAction,
    CodeFixAction,
    CodeReviewAction,
    RefactorAction,
)
from code_review_env.tasks.words import MAX_CODE_BYTES, SEVERITIES, EnvName

_THINKING = re.compile(r"\A.*</think>", re.DOTALL)
_FENCED = re.compile(
    r"(?P<fence>`{3,}|~{3,})[ \t]*[\w+-]*[ \t]*\n(?P<code>.*?)(?:(?P=fence)[ \t]*$|\Z)",
    re.DOTALL | re.MULTILINE,
)
_CODE_START = re.compile(r"^(?:async def|def|class|import|from) \w|^@\w", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:async def|def|class) (\w+)", re.MULTILINE)
_VERDICT = re.compile(r"\b(flag[_ ]bug|approve|ignore)d?\b", re.IGNORECASE)
_LABELLED_VERDICT = re.compile(
    rf"(?:action(?:[_ ]type)?|verdict|decision|answer)[\s\"'*`]*(?::|=|is)[\s\"'*`]*"
    rf"{_VERDICT.pattern}(?![\"'\s]*\|)",
    re.IGNORECASE,
)
_NEGATED = re.compile(r"(?:\bnot|n't|\bnever|\bcannot)\s+(?:\w+\s+)?(?:flag|approve|ignore)", re.I)
_SEVERITY = re.compile(rf"\b({'|'.join(SEVERITIES)})\b", re.IGNORECASE)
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
    if env == "review":
        verdict = _verdict_from_json(said) or _verdict_from_prose(said)
        return Answer(verdict or CodeReviewAction(action_type="forfeit"), text, bool(verdict))
    found = _code(said)
    code = (said if found is None else found).encode()[:MAX_CODE_BYTES].decode(errors="ignore")
    action = CodeFixAction(fixed_code=code) if env == "fix" else RefactorAction(code=code)
    return Answer(action, text, found is not None)


def _verdict_from_json(text: str) -> CodeReviewAction | None:
    """The last object that is a verdict, since a model may think aloud first."""
    for fields in _objects(text):
        fields = {str(key).lower(): value for key, value in fields.items()}
        severity = str(fields.get("severity")).strip().lower()
        try:
            return CodeReviewAction.model_validate(
                {
                    "action_type": fields.get("action_type", fields.get("action")),
                    "severity": severity if severity in SEVERITIES else None,
                    "comment": str(fields.get("comment") or "")[:MAX_COMMENT_CHARS],
                }
            )
        except ValidationError:
            continue
    return None


def _objects(text: str) -> Iterator[dict[Any, Any]]:
    starts = [brace.start() for brace in re.finditer(r"\{\s*[\"']", text)]
    for start in reversed(starts[-_MOST_CANDIDATES:]):
        try:
            yield json.JSONDecoder(strict=False).raw_decode(text, start)[0]
        except (ValueError, RecursionError):
            continue


def _verdict_from_prose(text: str) -> CodeReviewAction | None:
    """Only where the text gives exactly one verdict: nothing is guessed."""
    unlabelled = [] if _NEGATED.search(text) else _VERDICT.findall(text)
    words = _LABELLED_VERDICT.findall(text) or unlabelled
    verdicts = {word.lower().replace(" ", "_") for word in words}
    if len(verdicts) != 1:
        return None
    severities = {word.lower() for word in _SEVERITY.findall(text)}
    return CodeReviewAction.model_validate(
        {
            "action_type": verdicts.pop(),
            "severity": severities.pop() if len(severities) == 1 else None,
            "comment": text.strip()[:MAX_COMMENT_CHARS],
        }
    )


def _code(text: str) -> str | None:
    blocks = [textwrap.dedent(block["code"]) for block in _FENCED.finditer(text)]
    if _is_program(text):
        return text
    if blocks:
        # Models quote the broken code before the repair, and show a usage example after it.
        return max(reversed(blocks), key=lambda block: len(set(_DEFINITION.findall(block))))
    for fields in _objects(text):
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
