"""Whether a plain value from the sandbox is the one that a case expects."""

import cmath
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from code_review_env.sandbox import CodecError, Outcome, Raised, Returned
from code_review_env.sandbox.one_file.codec import decode, encode
from code_review_env.tasks import Case
from code_review_env.tasks.literals import parse_literal

_COLLECTIONS = (list, tuple, set, frozenset)
_NUMBERS = (int, float, complex)


def worth_reading(case: Case, result: Returned) -> bool:
    """A result far larger than the expected one is never decoded.

    A set of keys that were chosen to collide would cost the server quadratic time.
    """
    return result.size <= longest_read(case)


def longest_read(case: Case) -> int:
    return (32 << 10) + 16 * len(case.expect or "")


def satisfies(case: Case, outcome: Outcome) -> bool:
    """For every case but those with `accept`, which need the sandbox."""
    if isinstance(outcome, Raised):
        return case.raises is not None and case.raises.rpartition(".")[2] in outcome.classes
    if case.raises is not None:
        return False
    literal = case.expect or "True"
    if outcome.encoded == _encoding_of(literal):
        return True  # every way to compare accepts the expected value itself
    expected = parse_literal(literal)
    if not worth_reading(case, outcome):
        return case.compare == "truthy" and bool(expected)  # nothing so large is false
    try:
        actual = outcome.value()
    except CodecError:
        return False
    match case.compare:
        case "approx":
            return _close(actual, expected, case.tolerance)
        case "unordered" if isinstance(expected, _COLLECTIONS):
            return isinstance(actual, _COLLECTIONS) and _same_items(actual, expected)
        case "truthy":
            return bool(actual) == bool(expected)
    return bool(actual == expected)


@lru_cache(maxsize=1 << 15)
def _encoding_of(literal: str) -> bytes | None:
    """Unless the value doesn't equal a copy of itself, as one with a NaN in it doesn't."""
    value = parse_literal(literal)
    try:
        encoded = encode(value)
        return encoded if decode(encoded) == value else None
    except CodecError:
        return None


def _close(actual: Any, expected: Any, tolerance: float) -> bool:
    if actual == expected:
        return True
    if isinstance(actual, _NUMBERS) and isinstance(expected, _NUMBERS):
        try:
            both_nan = cmath.isnan(actual) and cmath.isnan(expected)
            return both_nan or cmath.isclose(actual, expected, rel_tol=tolerance, abs_tol=tolerance)
        except OverflowError:
            return False
    if isinstance(expected, set | frozenset) and isinstance(actual, set | frozenset):
        return _same_items(actual, expected, tolerance)
    if type(actual) is not type(expected) or not isinstance(expected, dict | list | tuple):
        return False
    if isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(
            _close(actual[key], item, tolerance) for key, item in expected.items()
        )
    return len(actual) == len(expected) and all(
        _close(a, b, tolerance) for a, b in zip(actual, expected)
    )


def _same_items(actual: Iterable[Any], expected: Iterable[Any], tolerance: float = 0) -> bool:
    left = list(actual)
    for item in expected:
        try:
            near = (i for i, other in enumerate(left) if _close(other, item, tolerance))
            del left[next(near) if tolerance else left.index(item)]
        except (ValueError, StopIteration):
            return False
    return not left
