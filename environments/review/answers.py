"""Reads a verdict out of a model's answer."""

import re

from pydantic import ValidationError

from code_review_env.environments.answers import json_objects
from code_review_env.models import MAX_COMMENT_CHARS, CodeReviewAction
from code_review_env.tasks.field_types import SEVERITIES

_VERDICT = re.compile(r"\b(flag[_ ]bug|approve|ignore)d?\b", re.IGNORECASE)
_LABELLED_VERDICT = re.compile(
    rf"(?:action(?:[_ ]type)?|verdict|decision|answer)[\s\"'*`]*(?::|=|is)[\s\"'*`]*"
    rf"{_VERDICT.pattern}(?![\"'\s]*\|)",
    re.IGNORECASE,
)
_NEGATED = re.compile(r"(?:\bnot|n't|\bnever|\bcannot)\s+(?:\w+\s+)?(?:flag|approve|ignore)", re.I)
_SEVERITY = re.compile(rf"\b({'|'.join(SEVERITIES)})\b", re.IGNORECASE)


def read_verdict(said: str) -> CodeReviewAction | None:
    return _verdict_from_json(said) or _verdict_from_prose(said)


def _verdict_from_json(text: str) -> CodeReviewAction | None:
    """The last object that is a verdict, since a model may think aloud first."""
    for fields in json_objects(text):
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
