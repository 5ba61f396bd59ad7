"""Why the playground refuses something, in the words that its visitor sees on the page."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from code_review_env.errors import UserError
from code_review_env.tasks.field_types import MAX_CODE_BYTES

ModelT = TypeVar("ModelT", bound=BaseModel)

_NAMES = {
    "code": "The code",
    "fixed_code": "The code",
    "comment": "The comment",
    "reproducer": "The reproducer",
    "findings": "The review",
    "severity": "The severity",
    "pattern": "The search",
    "query": "The link",
    "env": "The environment",
    "difficulty": "The difficulty",
    "split": "The split",
    "seed": "The seed",
    "index": "The index",
    "page": "The page number",
}
_RULES = {
    "string_too_long": "is too long. It may have {max_length:,} characters",
    "literal_error": "must be {expected}",
    "int_parsing": "must be a whole number",
    "int_parsing_size": "is too large",
    "less_than": "is too large",
    "greater_than_equal": "must be {ge} or more",
    "unicode": "holds a character that can't be sent",
}
_NOT_THE_VISITORS = "The server can't read what the page sent. Reload the page: your work is kept."


def checked(model: type[ModelT], fields: Mapping[str, Any]) -> ModelT:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise refusal(error.errors()[0], fields) from None


def refusal(problem: Mapping[str, Any], fields: Mapping[str, Any] | None = None) -> UserError:
    """For one of pydantic's findings about these fields."""
    place, limits = problem["loc"], problem.get("ctx", {})
    name, rule = _NAMES.get(place[-1]) if place else None, _RULES.get(problem["type"])
    if problem["type"] == "too_long" and name:
        size = f"is over the limit of {MAX_CODE_BYTES >> 10} KiB"
        rule = f"may have at most {{max_length}} {place[-1]}" if limits else size
    if not (name and rule):
        return UserError(_NOT_THE_VISITORS)
    if fields and place[0] == "findings" and len(place) == 3:
        finding = fields["findings"][place[1]]
        name += f" on line {finding.get('line')} of {finding.get('path')}"
    return UserError(f"{name} {rule.format_map(limits)}.")
