"""Tools, declared once. Routes, trainers and agents all derive theirs from these."""

import inspect
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

# Longer code takes more than the quick lane's time just to be parsed and linted.
QUICK_CHARS = 20_000


class Cost(StrEnum):
    """What a step takes, so that a server can start it in the right place."""

    CHEAP = "cheap"  # less than a trip to a thread
    QUICK = "quick"  # milliseconds as a rule. If it takes longer, it is stopped and started again.
    SLOW = "slow"  # started once, and given all its time
    # These run a repository's code, for a moment or for minutes, and may be started again.
    RUN = "run"
    VERDICT = "verdict"  # a run that ends the episode, and has a deadline


def cost_of_code(chars: int) -> Cost:
    return Cost.QUICK if chars <= QUICK_CHARS else Cost.SLOW


class Tool(BaseModel):
    """A subclass declares a tool: its docstring describes it, and its fields are the arguments.

    An instance is one call.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: ClassVar[str]
    cost: ClassVar[Cost] = Cost.CHEAP

    @classmethod
    def description(cls) -> str:
        return inspect.getdoc(cls) or ""

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        """JSON Schema in one piece, since some endpoints can't follow a `$ref`."""
        schema = cls.model_json_schema()
        parts, _ = schema.pop("$defs", {}), schema.pop("description", None)

        def whole(value: Any) -> Any:
            if not isinstance(value, dict):
                return [*map(whole, value)] if isinstance(value, list) else value
            value = parts.get(value.get("$ref", "").rpartition("/")[2], {}) | value
            value.pop("$ref", None)
            # A title only repeats the name. An argument called `title` has a schema, not text.
            return {k: whole(v) for k, v in value.items() if k != "title" or isinstance(v, dict)}

        return dict(whole(schema))

    @classmethod
    def action(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The action that a call with these arguments stands for. They are not yet checked."""
        return {"tool": cls.name, "arguments": dict(arguments)}
