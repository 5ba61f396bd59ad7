"""The catalogue of weaknesses, with the words that reviewers use for each."""

from functools import cache
from pathlib import Path

import yaml
from pydantic import BaseModel, TypeAdapter

from code_review_env.tasks.field_types import Severity


class Weakness(BaseModel, frozen=True, extra="forbid"):
    name: str
    cwe: int
    security: bool
    severity: Severity
    related: tuple[str, ...] = ()  # those whose words an honest comment may well use too
    terms: tuple[str, ...]
    places: tuple[str, ...] = ()  # terms that say where such a bug is, and not just its class


@cache
def weaknesses() -> dict[str, Weakness]:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    return TypeAdapter(dict[str, Weakness]).validate_python(yaml.safe_load(text))


def is_security(name: str | None) -> bool:
    return name is not None and weaknesses()[name].security
