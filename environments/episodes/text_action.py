"""The action for a client that passes on whatever its model said."""

from collections.abc import Mapping
from typing import Any

from openenv.core.env_server.types import Action
from pydantic import Field, ValidationError

from code_review_env.errors import UserError, describe


class TextAction(Action):
    """A model's whole reply to `prompt`, in any environment. The answer is read out of it."""

    message: str = Field(description="It may hold thinking, prose and code blocks")


def text_of(action: Action | Mapping[str, Any], own_type: type[Action]) -> str | None:
    """The reply, or None for any other action. An environment's own `message` stays its own."""
    if isinstance(action, TextAction):
        return action.message
    if not isinstance(action, Mapping) or "message" not in action:
        return None
    if "message" in own_type.model_fields or action.keys() - TextAction.model_fields.keys():
        return None
    try:
        return TextAction.model_validate(action).message
    except ValidationError as error:
        raise UserError(f"Invalid TextAction. {describe(error)}") from None
