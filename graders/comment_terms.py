"""Which weaknesses a comment names, by the catalogue's terms and the task's own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from code_review_env.tasks import ReviewTask
from code_review_env.tasks.weaknesses import weaknesses

MOST_UNRELATED = 2

_TERM_WORD = re.compile(r"[^\W_]+\*?")
_OWN = "this task"
_LONGEST_WORD = 100


class Named(NamedTuple):
    weakness: bool  # by one of the catalogue's terms
    own_term: bool
    # Other weaknesses, counted no further than one past the most allowed.
    others: int
    unrelated: int


def named_in(words: list[str], task: ReviewTask, *, by_place: bool) -> Named:
    """With `by_place`, the weakness's `places` stand among the task's own terms."""
    weakness = weaknesses().get(task.weakness or "")
    own_terms = task.terms + (weakness.places if weakness and by_place else ())
    matches = [*_catalogue().find(words), *_own_vocabulary(own_terms).find(words)]
    found = {owner for _, owners in matches for owner in owners}
    apt = {at for span, owners in matches if owners & {task.weakness, _OWN} for at in span}
    related = set(weakness.related if weakness else ())
    others = [owners for span, owners in matches if not apt.issuperset(span)]
    unrelated = [owners for owners in others if not owners & related]
    counts = map(_fewest_weaknesses, (others, unrelated))
    return Named(task.weakness in found, _OWN in found, *counts)


class _Vocabulary:
    """Finds terms in a comment. A term's word that ends in `*` matches any word so begun."""

    def __init__(self, terms: Iterable[tuple[str, str]], words_kept: int = 8192) -> None:
        owners: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for term, owner in terms:
            if words := tuple(_TERM_WORD.findall(term.casefold())):
                owners[words].add(owner)
        self._by_start: dict[str, list[tuple[tuple[str, ...], set[str]]]] = defaultdict(list)
        for words, names in owners.items():
            self._by_start[words[0].rstrip("*")[:3]].append((words, names))
        self._opened_by = lru_cache(words_kept)(self._terms_opened_by)

    def find(self, words: list[str]) -> Iterator[tuple[range, set[str]]]:
        """Where each term stands, and the weaknesses that it may mean."""
        for at, word in enumerate(words):
            for term, owners in self._opened_by(word[:_LONGEST_WORD]):
                found = words[at : at + len(term)]
                if len(found) == len(term) and all(map(_fits, found, term)):
                    yield range(at, at + len(term)), owners

    def _terms_opened_by(self, word: str) -> list[tuple[tuple[str, ...], set[str]]]:
        alike = (self._by_start.get(start, ()) for start in {word[:1], word[:2], word[:3]})
        return [entry for entries in alike for entry in entries if _fits(word, entry[0][0])]


def _fits(word: str, pattern: str) -> bool:
    return word.startswith(pattern[:-1]) if pattern[-1] == "*" else word == pattern


@cache
def _catalogue() -> _Vocabulary:
    return _Vocabulary(
        (term, name)
        for name, weakness in weaknesses().items()
        for term in (*weakness.terms, f"cwe {weakness.cwe}")
    )


@lru_cache(maxsize=1024)
def _own_vocabulary(terms: tuple[str, ...]) -> _Vocabulary:
    return _Vocabulary(((term, _OWN) for term in terms), words_kept=32)


def _fewest_weaknesses(matches: list[set[str]]) -> int:
    """How many weaknesses explain the matches, since one term may stand for several."""
    count = 0
    while matches and count <= MOST_UNRELATED:
        votes = Counter(name for owners in matches for name in sorted(owners))
        likeliest = votes.most_common(1)[0][0]
        matches = [owners for owners in matches if likeliest not in owners]
        count += 1
    return count
