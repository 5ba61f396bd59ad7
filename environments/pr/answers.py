"""Reads a review out of a model's answer."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from code_review_env.environments.episodes.answers import json_objects
from code_review_env.environments.pr.tools import Finding, Submit


def read_review(said: str) -> Submit | None:
    """The last object with a verdict. Fields that we don't score, such as a severity, are left."""
    for fields in map(_folded, json_objects(said)):
        if "verdict" not in fields:
            continue
        findings = fields.get("findings") or []
        if isinstance(findings, list):
            findings = [_scored_fields(finding) for finding in findings]
        verdict = "_".join(str(fields["verdict"]).replace("-", " ").split())
        with suppress(ValidationError):
            review = Submit.model_validate({"verdict": verdict})
            # Findings that come with an approval are ignored, however they are written.
            is_approval = review.verdict == "approve"
            return review if is_approval else Submit(verdict=review.verdict, findings=findings)
        return None
    return None


def _folded(fields: dict[Any, Any]) -> dict[str, Any]:
    return {str(name).strip().lower(): value for name, value in fields.items()}


def _scored_fields(finding: Any) -> Any:
    if not isinstance(finding, dict):
        return finding
    return {name: value for name, value in _folded(finding).items() if name in Finding.model_fields}
