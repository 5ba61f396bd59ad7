"""Where a task's bug is, worked out from its explanation and its diff."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from code_review_env.graders.wording import Phrase, names_in, phrases_in, tokens_of, words_of
from code_review_env.repositories.diffs import parse_diff

# As the generator ends an explanation. It joins a statement's lines with spaces.
_CORRECTION = re.compile(r"(?:^|\s)`(.+?)` should be `(.+)`\.?$|\bSee `(.+)`\.?$")
_PUNCTUATION = frozenset("()[]{}.,:")
_DEFINITION = re.compile(r"\s*(?:async )?def (\w+)")


class Line(NamedTuple):
    mark: str  # "+", "-" or " "
    tokens: Phrase
    names: frozenset[str]
    function: str


@dataclass(frozen=True)
class Place:
    """When the explanation quotes no code, the whole diff is elsewhere."""

    wrong: Phrase  # empty when the right code is missing or misplaced
    right: Phrase
    names: frozenset[str]
    phrases: frozenset[Phrase]
    dropped: frozenset[str]  # the tokens that the correction takes out
    added: frozenset[str]
    nearby: frozenset[str]  # parts of its names, and the names on the lines next to it
    functions: frozenset[str]
    other_functions: frozenset[str]
    lines: tuple[Line, ...]
    elsewhere: tuple[Line, ...]
    other_names: tuple[frozenset[str], ...]  # for each way to read "everything in the diff"


def correction_in(explanation: str) -> tuple[str, str]:
    """The wrong code and the right code, as far as the explanation quotes them."""
    found = _CORRECTION.search(" ".join(explanation.split()))
    return (found[1] or "", found[2] or found[3]) if found else ("", "")


@lru_cache(maxsize=512)
def place_of(diff: str, explanation: str) -> Place:
    wrong, right = map(tokens_of, correction_in(explanation))
    names, lines = names_in(wrong + right), _lines_of(diff)
    at = _locate(wrong, right, lines)
    functions = names_in(line.function for line in at if line.function)
    elsewhere = tuple(x for x in lines if not (_within(x, wrong) or _within(x, right)))
    old, new = Counter(wrong or right), Counter(right)
    return Place(
        wrong=wrong,
        right=right,
        names=names,
        phrases=phrases_in(wrong) | phrases_in(right),
        dropped=frozenset(old - new) - _PUNCTUATION,
        added=frozenset(new - old) - _PUNCTUATION,
        nearby=(names_in(words_of(" ".join(wrong + right))) | _beside(at, lines)) - names,
        functions=functions,
        other_functions=names_in(x.function for x in lines if x.function) - functions - names,
        lines=tuple(lines),
        elsewhere=elsewhere,
        other_names=tuple(found - names for found in _names_by_side(elsewhere)),
    )


def _names_on(lines: Iterable[Line], marks: str) -> frozenset[str]:
    return frozenset().union(*(line.names for line in lines if line.mark in marks))


def _names_by_side(lines: tuple[Line, ...]) -> tuple[frozenset[str], ...]:
    added, removed = _names_on(lines, "+"), _names_on(lines, "-")
    return added, removed, added ^ removed, _names_on(lines, "+- ")


def _beside(at: list[Line], lines: list[Line]) -> frozenset[str]:
    new = [line for line in lines if line.mark != "-"]
    pairs = (pair for pair in pairwise(new) if any(line is x for line in pair for x in at))
    return _names_on(chain.from_iterable(pairs), "+ ")


def _lines_of(diff: str) -> list[Line]:
    lines = []
    for hunk in (hunk for file in parse_diff(diff) for hunk in file.hunks):
        function = ""
        for mark, text, *_ in hunk.lines:
            if mark and (tokens := tokens_of(text)):
                if defined := _DEFINITION.match(text):
                    function = defined[1].casefold()
                lines.append(Line(mark, tokens, names_in(tokens), function))
    return lines


def _locate(wrong: Phrase, right: Phrase, lines: list[Line]) -> list[Line]:
    """The faulty lines. For code that the diff nowhere shows, the new lines most like it."""
    code = wrong or right
    shown = [line for line in lines if _within(line, code) and not (wrong and line.mark == "-")]
    if shown:
        longest = max(len(line.tokens) for line in shown)
        shown = [line for line in shown if len(line.tokens) == longest]
        return [line for line in shown if line.mark != " "] or shown
    names, added = names_in(code), [line for line in lines if line.mark == "+"]
    most = max((len(line.names & names) for line in added), default=0)
    return [line for line in added if most and len(line.names & names) == most]


def _within(line: Line, code: Phrase) -> bool:
    size = len(line.tokens)
    if line.tokens[0] not in code:
        return False
    return any(code[at : at + size] == line.tokens for at in range(len(code) - size + 1))
