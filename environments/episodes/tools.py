"""Tools, declared once. Routes, trainers and agents all derive theirs from these."""

import inspect
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum
from itertools import islice
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator
from pydantic_core import from_json

# Longer code takes more than the quick lane's time just to be parsed and linted.
QUICK_CHARS = 20_000
# llama.cpp makes a grammar of the schemas, and drops all of it for a much longer `maxLength`.
_MOST_DECLARED_CHARS = 1000

# The closing quote is optional, so that no character is scanned twice.
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_PART = re.compile(rf"{_STRING.pattern}|[\[{{,]", re.DOTALL)
# Parsed, an empty list takes thirty times the memory of its text.
_MOST_PARTS, _MOST_ITEMS = 2000, 100
_STRUCTURES = (list, tuple, set, Mapping, BaseModel)
_ESCAPED = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t"})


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


def unquoted(value: Any, kind: Any) -> Any:
    """Reads a list or an object that came as JSON in a string, as locally served models send them.

    What can't be read stays as it is, to be refused. The parser bounds the depth.
    """
    origin, inner = get_origin(kind) or kind, [k for k in get_args(kind) if k is not NoneType]
    if origin is Annotated or (origin in (Union, UnionType) and len(inner) == 1):
        return unquoted(value, inner[0])
    if not (isinstance(origin, type) and issubclass(origin, _STRUCTURES)):
        return value
    if isinstance(value, str) and not any(islice(_PART.finditer(value), _MOST_PARTS, None)):
        with suppress(ValueError):
            # Code in such a string often has its line ends unescaped.
            text = _STRING.sub(lambda string: string[0].translate(_ESCAPED), value)
            value = from_json(text, allow_inf_nan=False)
    if isinstance(value, list) and len(inner) == 1 and len(value) <= _MOST_ITEMS:
        return [unquoted(item, inner[0]) for item in value]
    return value


class Tool(BaseModel):
    """A subclass declares a tool: its docstring describes it, and its fields are the arguments.

    An instance is one call.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: ClassVar[str]
    cost: ClassVar[Cost] = Cost.CHEAP

    @field_validator("*", mode="before")
    @classmethod
    def _unquoted(cls, value: Any, info: ValidationInfo) -> Any:
        return unquoted(value, cls.model_fields[str(info.field_name)].annotation)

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
            if isinstance(most := value.get("maxLength"), int) and most > _MOST_DECLARED_CHARS:
                del value["maxLength"]
            # A title only repeats the name. An argument called `title` has a schema, not text.
            return {k: whole(v) for k, v in value.items() if k != "title" or isinstance(v, dict)}

        return dict(whole(schema))

    @classmethod
    def action(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The action that a call with these arguments stands for. They are not yet checked."""
        return {"tool": cls.name, "arguments": dict(arguments)}
