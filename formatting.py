"""Figures and other people's text, as they are printed."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_ABSENT = "-"


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def escaped(text: str) -> str:
    """Its lines as they are, but with what a terminal would obey spelled out."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def number(value: float | None, sign: str = "") -> str:
    return _ABSENT if value is None else f"{value:{sign}.3f}"


def span(interval: Sequence[float] | None, sign: str = "") -> str:
    return " to ".join(number(end, sign) for end in interval) if interval else _ABSENT


def percent(share: float | None) -> str:
    return _ABSENT if share is None else f"{share:.0%}"


def rate(figures: Mapping[str, Any]) -> str:
    if not figures["of"]:
        return _ABSENT
    return f"{percent(figures['rate'])} ({figures['count']} of {figures['of']})"


_URL = re.compile(r"(?P<scheme>\w+://)(?:[^/\s]*@)?(?P<place>[^\s?#]*)\S*")


def without_secrets(text: str) -> str:
    """A URL may carry a password or a key, before its host or in its query."""
    return _URL.sub(r"\g<scheme>\g<place>", text)
