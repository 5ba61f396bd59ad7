"""Select tests with tag expressions such as "db and not (slow or flaky)".

`matches(expression, tags)` says whether the tags satisfy the expression. Tokens are
parentheses and runs of other non-space characters. The lower-case operators bind in
the order "not" (tightest, repeatable), "and", "or". Any other word is true if it is
among the tags, case-sensitively. A blank expression matches everything. A missing
operand, unbalanced parentheses or leftover tokens raise ValueError, even when the
result is already decided.

`select(tests, expression)` takes a dict from test name to tags and returns the
matching names, sorted.

>>> matches("db and not slow", ["db"])
>>> select({"b": ["ui"], "a": ["db"], "c": []}, "db or ui")
>>> matches("db and not (slow or flaky)", ["db", "flaky"])
>>> matches("a or b and c", ["a"]), matches("(a or b) and c", ["a"])
>>> matches("not not a", ["a"]), matches("not a and b", []), matches("A", ["a"])
>>> matches("a and b and c", ["b", "c"]), matches("a or b or c", ["c"])
>>> matches(" ", [])
>>> matches("a or", ["a"])
>>> matches("a and or", [])
>>> matches("(a", ["a"])
>>> matches("a b", ["a"])
"""

import re
from collections import deque


def _operand(tokens, tags):
    if not tokens:
        raise ValueError("expression ends early")
    token = tokens.popleft()
    if token in ("and", "or", ")"):
        raise ValueError(f"unexpected {token}")
    if token == "not":
        return not _operand(tokens, tags)
    if token != "(":
        return token in tags
    value = _alternatives(tokens, tags)
    if not tokens or tokens.popleft() != ")":
        raise ValueError("missing closing parenthesis")
    return value


def _alternatives(tokens, tags):
    groups = [[_operand(tokens, tags)]]
    while tokens and tokens[0] in ("and", "or"):
        if tokens.popleft() == "or":
            groups.append([])
        groups[-1].append(_operand(tokens, tags))
    return any(all(group) for group in groups)


def matches(expression, tags):
    tokens = deque(re.findall(r"[()]|[^\s()]+", expression))
    if not tokens:
        return True
    value = _alternatives(tokens, tags)
    if tokens:
        raise ValueError(f"unexpected {tokens[0]}")
    return value


def select(tests, expression):
    return sorted(name for name, tags in tests.items() if matches(expression, tags))
