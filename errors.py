"""Errors that a user can act on, and how their messages are put."""

from collections.abc import Iterable
from difflib import get_close_matches
from heapq import nlargest
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError
    from pydantic_core import ErrorDetails

RETRY_AFTER_SECONDS = 1
_MOST_LISTED = 40
_MOST_RANKED = 200


class UserError(ValueError):
    """Bad input. The message names the cause, and nothing was changed."""

    status = 422


class NotFound(UserError):
    status = 404


class Conflict(UserError):
    status = 409


class TooLarge(UserError):
    status = 413


class Overloaded(RuntimeError):
    """A limit on load was reached. The same request may succeed later."""


def quoted(value: object) -> str:
    """A user's value as short ASCII text, safe in any message or log line."""
    text = ascii(_start_of(value))
    return text if len(text) <= 80 else f"{text[:77]}..."


def _start_of(value: object, depth: int = 40) -> object:
    """As much as `quoted` shows. Spelling out all of a long value takes many times its size."""
    match value:
        case str():
            return value[:80] if len(value) > 80 else value
        case list() | dict() if not depth:
            return ...
        case list():
            return [_start_of(item, depth - 1) for item in value[:40]]
        case dict():
            return {_start_of(k): _start_of(v, depth - 1) for k, v in islice(value.items(), 40)}
    return value


def unknown(what: str, value: object, valid: Iterable[str]) -> str:
    names = list(valid)
    if len(names) <= _MOST_LISTED:
        return f"Unknown {what} {quoted(value)}. Valid: {', '.join(names)}."
    close = _closest(str(value)[:80], names) or names[:5]
    return f"Unknown {what} {quoted(value)}. There are {len(names)}, such as {', '.join(close)}."


def _closest(text: str, names: list[str]) -> list[str]:
    # difflib takes a second over a large pack, so it ranks only those that share most with `text`.
    pieces = {text[start : start + 3].lower() for start in range(max(1, len(text) - 2))}
    likely = nlargest(
        _MOST_RANKED, names, key=lambda name: sum(map(name.lower().__contains__, pieces))
    )
    by_lower = {name.lower(): name for name in likely}
    return [by_lower[name] for name in get_close_matches(text.lower(), by_lower, n=5)]


def describe_field(error: "ErrorDetails") -> str:
    """One of pydantic's findings as `cases[0].expect: ...`, without the input itself."""
    path = "".join(
        f"[{part}]" if isinstance(part, int) else f".{quoted(part)[1:-1]}" for part in error["loc"]
    )
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        message = "unknown field"
    return f"{path.lstrip('.')}: {message}" if path else message


def describe(error: "ValidationError") -> str:
    return "; ".join(map(describe_field, error.errors(include_url=False)[:5]))
