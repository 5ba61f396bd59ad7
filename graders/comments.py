"""Whether a review comment shows that its writer found the bug, and why."""

import builtins
import re
from enum import StrEnum
from functools import lru_cache

from code_review_env.graders.bug_places import Place, correction_in, place_of
from code_review_env.graders.comment_terms import MOST_UNRELATED, Named, named_in
from code_review_env.graders.wording import (
    Comment,
    names_in,
    tokens_of,
    without_passages_of,
    words_of,
)
from code_review_env.tasks import ReviewTask
from code_review_env.tasks.hints import HINTS, risk_hints
from code_review_env.tasks.weaknesses import is_security, weaknesses

LEAST_CLUES = 2
LEAST_SHARED_WORDS = 3
MOST_OTHER_LINES = 3  # quoted whole
MOST_OTHER_NAMES = 2  # when they are all the other names that there are
MOST_STRAY_CODE = 4  # common names and operators that the faulty code doesn't have
# Words that are in neither the diff nor the description.
FOREIGN_WORDS_ALLOWED, MOST_FOREIGN_SHARE = 8, 0.75
# Each time a comment has this many more different words, chance supplies one more clue.
WORDS_PER_CLUE = 25

# Words that a copy of the hints may be wrapped in and still be a bare copy.
_WRAPPING = frozenset(("risk", "risks", "hint", "hints", "and"))
# Any program may hold these, so they don't say where in this one.
_PYTHON = names_in(words_of(" ".join(dir(builtins)) + " 0 1 2 append pop empty negative positive"))
# And many hold these, which therefore need one more clue.
_USUAL = names_in(
    words_of("amount count end item key last limit name path result size start today total value")
)
_COMMON = _PYTHON | _USUAL
_OPERATORS = frozenset(("<", "<=", ">", ">=", "==", "!=", "+=", "-=", "+", "*", "//"))
_GENERATED_TERM = re.compile(r"\w+ (?:instead of|should be) \w+")
_JUMPS = ("return", "break", "continue")


class Ruling(StrEnum):
    PLACE = "The comment counts: it points at the faulty code."
    WEAKNESS = "The comment counts: it names the weakness or its effect."
    EMPTY = "There is no comment."
    HINTS = "The comment doesn't count: it only repeats the risk hints."
    WHOLE_DIFF = "The comment doesn't count: it covers much of the diff, not one place in it."
    MANY_WEAKNESSES = "The comment doesn't count: it names several unrelated weaknesses."
    SCATTERED = "The comment doesn't count: it reads as a list of guesses."
    OTHER_PLACE = "The comment doesn't count: it fits other code better than the faulty code."
    CLASS_ONLY = "The comment doesn't count: it names a class of bug, but not the faulty code."
    NO_PLACE = "The comment doesn't count: it doesn't point at the faulty code."
    NO_WEAKNESS = "The comment doesn't count: it names neither the weakness nor its effect."

    @property
    def counts(self) -> bool:
        return self in (Ruling.PLACE, Ruling.WEAKNESS)


Finding = Ruling  # its released name


def comment_counts(task: ReviewTask, comment: str) -> bool:
    return judge_comment(task, comment).counts


def judge_comment(task: ReviewTask, text: str) -> Ruling:
    if not text.strip():
        return Ruling.EMPTY
    comment = Comment(without_passages_of(task.description, text))
    place = place_of(task.diff, task.explanation)
    named = named_in(comment.words, task, by_place=not place.right)
    if _copies_the_hints(comment.words, task):
        return Ruling.HINTS
    if task.diff.strip() in text or _covers_the_diff(comment, place):
        return Ruling.WHOLE_DIFF
    if is_security(task.weakness):
        ruling = _on_a_weakness(task, comment, place, named)
    elif place.right:
        ruling = _on_quoted_code(task, comment, place, named)
    else:
        ruling = _on_a_described_bug(task, comment, place, named)
    return Ruling.MANY_WEAKNESSES if named.unrelated > MOST_UNRELATED else ruling


def naming_comment(task: ReviewTask) -> str:
    """The plainest comment that shows a faulty diff's bug."""
    weakness = weaknesses().get(task.weakness or "")
    if weakness and weakness.security:
        return f"This has {weakness.name} (CWE-{weakness.cwe})."
    wrong, right = correction_in(task.explanation)
    if right:
        return f"`{wrong}` should be `{right}`." if wrong else f"See `{right}`."
    if task.terms or not weakness:
        return f"This has {task.terms[0].replace('*', '')}."
    names = _described_place(task, place_of(task.diff, task.explanation))
    return f"This has {weakness.name} (CWE-{weakness.cwe}){f' at {names[0]}' if names else ''}."


def _on_a_weakness(task: ReviewTask, comment: Comment, place: Place, named: Named) -> Ruling:
    if named.weakness or named.own_term or _retells(task, comment):
        return Ruling.WEAKNESS
    if place.right and _on_quoted_code(task, comment, place, named).counts:
        return Ruling.PLACE
    return Ruling.NO_WEAKNESS


def _on_quoted_code(task: ReviewTask, comment: Comment, place: Place, named: Named) -> Ruling:
    """A logic bug whose explanation quotes the code, as every generated one does."""
    if comment.quotes(place.right) and comment.quotes(place.wrong or place.right):
        return Ruling.PLACE
    if named.own_term and not all(map(_GENERATED_TERM.fullmatch, task.terms)):
        return Ruling.PLACE
    if _is_a_list_of_guesses(task, comment, place):
        return Ruling.SCATTERED
    if _names_the_slip(comment, place, named):
        return Ruling.PLACE
    names = comment.mentions & place.names
    lists_functions = len(comment.mentions & place.other_functions) > 1
    function = not lists_functions and bool(comment.mentions & place.functions - names)
    expression = bool(comment.phrases & place.phrases)
    difference = bool(comment.code & (place.dropped | place.added))
    nearby = bool(comment.mentions & place.nearby - place.functions - _COMMON)
    kind = named.weakness and named.others <= 1
    own_names = len(names - _COMMON)
    in_the_code = own_names + bool(names & _COMMON) + expression + difference + nearby
    clues = in_the_code + function + kind
    needed = LEAST_CLUES + len(comment.names) // WORDS_PER_CLUE
    if not (own_names or function):
        needed += 1
    if not (in_the_code and (names - _PYTHON or function) and clues >= needed):
        return Ruling.CLASS_ONLY if named.weakness else Ruling.NO_PLACE
    fits = (
        comment.mentions & line.names - place.names - place.functions for line in place.elsewhere
    )
    rival = max(map(len, fits), default=0)
    return Ruling.PLACE if rival <= clues else Ruling.OTHER_PLACE


def _is_a_list_of_guesses(task: ReviewTask, comment: Comment, place: Place) -> bool:
    stock = comment.names & _COMMON | comment.tokens & _OPERATORS
    if len(stock - place.names - place.nearby - {*place.wrong, *place.right}) > MOST_STRAY_CODE:
        return True
    foreign = len(comment.names - _shown_names(task.description, task.diff))
    return foreign > max(FOREIGN_WORDS_ALLOWED, MOST_FOREIGN_SHARE * len(comment.names))


def _names_the_slip(comment: Comment, place: Place, named: Named) -> bool:
    """The word that is wrong and the one that is right, or the jump that is out of place."""
    if not place.wrong and place.right[0] in _JUMPS:
        return place.right[0] in comment.tokens and named.weakness and not named.unrelated
    swapped = place.dropped | place.added
    # One pair of operators or of exceptions fits too many bugs to say which is meant.
    if not (place.dropped and place.added) or any(_is_stock(token) for token in swapped):
        return False
    return named.others <= 1 and (named.own_term or swapped <= comment.code)


def _is_stock(token: str) -> bool:
    return not token.isidentifier() or token.endswith("error")


def _on_a_described_bug(task: ReviewTask, comment: Comment, place: Place, named: Named) -> Ruling:
    """A logic bug whose explanation is all prose."""
    names = names_in(_described_place(task, place))
    placed = not names or comment.mentions & names
    if named.own_term or _retells(task, comment) or named.weakness and placed:
        return Ruling.PLACE
    return Ruling.CLASS_ONLY if named.weakness else Ruling.NO_PLACE


def _described_place(task: ReviewTask, place: Place) -> list[str]:
    """Names on the changed lines that the explanation speaks of, or else on all of them."""
    told = names_in(tokens_of(task.explanation)) - _PYTHON
    changed = [line for line in place.lines if line.mark != " "]
    lines = [line for line in changed if line.names & told] or changed
    tokens = (token for line in lines for token in (line.function, *line.tokens) if token)
    return [token for token in tokens if names_in([token]) - _PYTHON]


def _retells(task: ReviewTask, comment: Comment) -> bool:
    """Whether it has the explanation's words, and not only those that the reviewer was shown."""
    shared = comment.mentions & names_in(tokens_of(task.explanation))
    if len(shared) < LEAST_SHARED_WORDS + len(comment.names) // WORDS_PER_CLUE:
        return False
    return not comment.names <= _shown_names(task.description, task.diff)


@lru_cache(maxsize=512)
def _shown_names(description: str, diff: str) -> frozenset[str]:
    text = f"{description} {diff}"
    return names_in((*tokens_of(text), *words_of(text)))


def _covers_the_diff(comment: Comment, place: Place) -> bool:
    shown = {token for line in place.lines for token in (line.mark, *line.tokens)}
    added = (line.tokens for line in place.lines if line.mark == "+")
    if comment.tokens and comment.tokens <= shown and all(map(comment.quotes, added)):
        return True
    quoted = {x.tokens for x in place.elsewhere if len(x.tokens) > 2 and comment.quotes(x.tokens)}
    if len(quoted) > MOST_OTHER_LINES:
        return True
    return any(
        len(names) > MOST_OTHER_NAMES and len(names & comment.names) >= 0.9 * len(names)
        for names in place.other_names
    )


def _copies_the_hints(words: list[str], task: ReviewTask) -> bool:
    # The first test spares most comments the scan of the diff.
    return (
        bool(words)
        and _words_of(HINTS).issuperset(words)
        and _words_of(tuple(risk_hints(task.diff))).issuperset(words)
    )


@lru_cache(maxsize=256)
def _words_of(hints: tuple[str, ...]) -> frozenset[str]:
    return _WRAPPING.union(words_of(" ".join(hints)))
