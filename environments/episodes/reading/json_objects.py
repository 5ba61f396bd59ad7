"""Finds the JSON objects in prose."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

_OPENING = re.compile(r'\{(?=\s*+["}])')
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}"\\]', re.DOTALL)
# A character is decoded once for each object around it.
_MOST_DEPTH = 32
_MOST_OBJECTS = 20_000  # the last ones


class Found(NamedTuple):
    start: int
    end: int
    fields: dict[str, Any]


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """The last one first, and each before those inside it. Take the first that fits."""
    return (found.fields for found in located_objects(text))


def located_objects(text: str) -> Iterator[Found]:
    decoder = json.JSONDecoder(strict=False)
    for start, (end, _) in sorted(_balanced(text).items(), key=lambda item: item[1], reverse=True):
        try:
            # A slice, since a decoding error counts the lines before it.
            yield Found(start, end, decoder.decode(text[start:end]))
        except (ValueError, RecursionError):
            continue


def _balanced(text: str) -> dict[int, tuple[int, int]]:
    """The end and depth of each brace that closes. From the right, so inner ones can be skipped."""
    closed: dict[int, tuple[int, int]] = {}
    for start in reversed(
        deque((brace.start() for brace in _OPENING.finditer(text)), _MOST_OBJECTS)
    ):
        position, depth = start + 1, 1
        while depth <= _MOST_DEPTH and (token := _TOKEN.search(text, position)):
            if token.start() in closed:
                position, inner = closed[token.start()]
                depth = max(depth, inner + 1)
            elif len(token[0]) > 1:  # a string
                position = token.end()
            else:
                if token[0] == "}":
                    closed[start] = token.end(), depth
                break
    return closed
