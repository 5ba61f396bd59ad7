"""The types of the fields that tasks, actions and requests share."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, GetPydanticSchema
from pydantic_core import PydanticCustomError, PydanticKnownError

from code_review_env.registry import ENVS

MAX_CODE_BYTES = 256 << 10


def _fold(value: object) -> object:
    # No name is long, and `lower` takes 12 bytes for each character.
    return value.strip().lower() if isinstance(value, str) and len(value) < 1000 else value


def _number_as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _in_the_table(name: str) -> str:
    if name not in ENVS:
        *others, last = map(repr, ENVS)
        expected = {"expected": f"{', '.join(others)} or {last}"}
        raise PydanticKnownError("literal_error", expected)
    return name


def _within_size(code: str) -> str:
    try:
        size = len(code.encode())
    except UnicodeEncodeError:
        raise PydanticCustomError("unicode", "the code holds a lone surrogate") from None
    if size > MAX_CODE_BYTES:
        raise PydanticCustomError("too_long", "the code is over the limit of 256 KiB")
    return code


# Letter case and outer spaces don't matter in a field that is annotated with this.
Folded = BeforeValidator(_fold)

EnvName = Annotated[
    str,
    AfterValidator(_in_the_table),
    GetPydanticSchema(get_pydantic_json_schema=lambda *_: {"type": "string", "enum": [*ENVS]}),
]
Difficulty = Literal["easy", "medium", "hard"]
DifficultyOrAll = Literal["easy", "medium", "hard", "all"]
Split = Literal["train", "validation", "test"]
Severity = Literal["critical", "medium", "low"]
Label = Literal["bug", "safe", "trivial"]
ActionType = Literal["flag_bug", "approve", "ignore", "forfeit"]
RewardMode = Literal["step", "train"]

DIFFICULTIES: tuple[Difficulty, ...] = get_args(Difficulty)
SPLITS: tuple[Split, ...] = get_args(Split)
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

# Some data sets number their tasks.
TaskId = Annotated[str, BeforeValidator(_number_as_text)]
Code = Annotated[str, AfterValidator(_within_size)]
