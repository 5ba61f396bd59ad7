"""Bounds a JSON message before it is parsed: as objects, 4 MiB of `[[],[],...]` take 100 MB."""

import re

from code_review_env.errors import TooLarge

MOST_VALUES = 20_000

_STRING = re.compile(rb'"(?:[^"\\]++|\\.?)*+"?', re.DOTALL)


def require_few_values(message: str | bytes, most: int = MOST_VALUES) -> None:
    """Raises TooLarge, which is a ValueError like those of a JSON parser."""
    data = message.encode() if isinstance(message, str) else message
    if _values_at_most(data) <= most:
        return
    # A zero byte means UTF-16 or UTF-32, where a quote's byte may be part of another character.
    if b"\0" in data or _values_at_most(_STRING.sub(b"", data, count=2 * most)) > most:
        raise TooLarge(f"The message holds over {most} JSON values.")


def _values_at_most(data: bytes) -> int:
    return sum(map(data.count, (b",", b"[", b"{")))
