"""Prose and code cut into the same pieces, so that a comment can be laid beside a diff."""

import keyword
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"\w+|[<>=!+*/%-]=|//|\*\*|[^\w\s`'\"]")
_BACKTICKED = re.compile(r"`(\w+)`")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$")
_LONGEST_NAME = 60
_COPIED_RUN = 6
# Words that any comment may hold, whatever it is about.
_EVERYDAY = """
    a about after all also an any are at be because been before being both bug but by can change
    code could do does each even every function get gets has have here how instead into it its just
    longer may must never no now of on one only other out own rather s same self should so spec
    still such t than that the their them then there these they this those to too up use used uses
    was were what when where which who whose will without would wrong
"""
_KEYWORDS = {word.casefold() for word in keyword.kwlist} - {"break", "continue"}
EVERYDAY = frozenset(_KEYWORDS.union(_EVERYDAY.split()))

Phrase = tuple[str, ...]


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def tokens_of(text: str) -> Phrase:
    """Names, numbers and operators. Quotation marks are left out, as writers vary them."""
    return tuple(_TOKEN.findall(text.casefold()))


def stem(name: str) -> str:
    """The same for `_unit_price` and `unitprices`, and for `delete` and `deleting`."""
    return _stem(name[:_LONGEST_NAME])


@lru_cache(maxsize=16384)
def _stem(name: str) -> str:
    return _ENDING.sub("", name.replace("_", ""))


def names_in(tokens: Iterable[str]) -> frozenset[str]:
    telling = (t for t in set(tokens) - EVERYDAY if t[0].isalnum() or t[0] == "_")
    return frozenset(map(stem, telling)) - {""}


def phrases_in(tokens: Sequence[str]) -> frozenset[Phrase]:
    """Every three tokens in a row."""
    return frozenset(zip(tokens, tokens[1:], tokens[2:]))


def without_passages_of(source: str, text: str) -> str:
    """The text, less every run of words that it copies from the source."""
    passages, pieces = _runs(source), text.split()
    copied = {
        at
        for start in range(len(pieces))
        if tuple(pieces[start : start + _COPIED_RUN]) in passages
        for at in range(start, start + _COPIED_RUN)
    }
    return " ".join(piece for at, piece in enumerate(pieces) if at not in copied)


@lru_cache(maxsize=256)
def _runs(text: str) -> frozenset[Phrase]:
    pieces = text.split()
    return frozenset(zip(*(pieces[skip:] for skip in range(_COPIED_RUN))))


class Comment:
    def __init__(self, text: str) -> None:
        self.words = words_of(text)
        tokens = tokens_of(text)
        self.tokens = frozenset(tokens)
        # An "or" in prose says nothing; an `or` does.
        self.code = self.tokens - (EVERYDAY - set(_BACKTICKED.findall(text.casefold())))
        self.phrases = phrases_in(tokens)
        self.names = names_in(tokens)
        # Prose writes `unit_price` as "unit price".
        self.mentions = self.names | {stem(a + b) for a, b in set(pairwise(self.words))}

    def quotes(self, code: Phrase) -> bool:
        return bool(code) and self.tokens.issuperset(code) and phrases_in(code) <= self.phrases
