"""Whether a review comment names the diff's weakness, without naming every other one too."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from code_review_env.tasks import ReviewTask
from code_review_env.tasks.hints import HINTS, risk_hints
from code_review_env.tasks.weaknesses import weaknesses

MOST_UNRELATED = 2

_WORD = re.compile(r"[^\W_]+")
_TERM_WORD = re.compile(r"[^\W_]+\*?")
# Words that a copy of the hints may be wrapped in and still be a bare copy.
_WRAPPING = frozenset(("risk", "risks", "hint", "hints", "and"))
_OWN = "this task"
_LONGEST_WORD = 100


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


def comment_counts(task: ReviewTask, comment: str) -> bool:
    words = _WORD.findall(comment.casefold())
    matches = [*_catalogue().find(words), *_own_vocabulary(task.terms).find(words)]
    apt = {at for span, owners in matches if owners & {task.weakness, _OWN} for at in span}
    if not apt or _copies_the_hints(words, task):
        return False
    related = set(weaknesses()[task.weakness].related) if task.weakness else set()
    others = [owners for span, owners in matches if not (owners & related or apt.issuperset(span))]
    return _fewest_weaknesses(others) <= MOST_UNRELATED


def naming_comment(task: ReviewTask) -> str:
    """The plainest comment that names a faulty diff's weakness."""
    weakness = weaknesses().get(task.weakness or "")
    named = f"{weakness.name} (CWE-{weakness.cwe})" if weakness else task.terms[0].replace("*", "")
    return f"This has {named}."


def _copies_the_hints(words: list[str], task: ReviewTask) -> bool:
    # The first test spares most comments the scan of the diff.
    return _words_of(HINTS).issuperset(words) and _words_of(
        tuple(risk_hints(task.diff))
    ).issuperset(words)


@lru_cache(maxsize=256)
def _words_of(hints: tuple[str, ...]) -> frozenset[str]:
    return _WRAPPING.union(_WORD.findall(" ".join(hints)))


def _fewest_weaknesses(matches: list[set[str]]) -> int:
    """How many weaknesses explain the matches, since one term may stand for several."""
    count = 0
    while matches and count <= MOST_UNRELATED:
        votes = Counter(name for owners in matches for name in sorted(owners))
        likeliest = votes.most_common(1)[0][0]
        matches = [owners for owners in matches if likeliest not in owners]
        count += 1
    return count
