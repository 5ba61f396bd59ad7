"""Names that Python has dropped, on which much of a long history depends."""

from __future__ import annotations

import collections
import collections.abc
import inspect
import re
import unittest
from typing import Any

_ABCS = """Awaitable Callable Container Generator Hashable ItemsView Iterable Iterator KeysView
Mapping MappingView MutableMapping MutableSequence MutableSet Reversible Sequence Set Sized
ValuesView""".split()  # noqa: SIM905
_ASSERTIONS = {
    "assert_": "assertTrue",
    "assertAlmostEquals": "assertAlmostEqual",
    "assertEquals": "assertEqual",
    "assertNotEquals": "assertNotEqual",
    "assertRaisesRegexp": "assertRaisesRegex",
    "assertRegexpMatches": "assertRegex",
}
_ANY_ABC = rf"\b({'|'.join(_ABCS)})\b"
_USE = re.compile(
    rf"\bcollections(\.| import (\([^)]*?|[\w, ]*?)){_ANY_ABC}|\bgetargspec\b"
    rf"|\bself\.({'|'.join(_ASSERTIONS)})\(".encode()
)
_ArgSpec = collections.namedtuple("_ArgSpec", "args varargs keywords defaults")


def are_used_in(source: bytes) -> bool:
    return bool(_USE.search(source))


def restore() -> None:
    """Within a child."""
    for name in _ABCS:
        setattr(collections, name, getattr(collections.abc, name))
    for old, new in _ASSERTIONS.items():
        setattr(unittest.TestCase, old, getattr(unittest.TestCase, new))
    vars(inspect)["getargspec"] = _getargspec


def _getargspec(function: Any) -> Any:
    spec = inspect.getfullargspec(function)
    if spec.kwonlyargs or spec.annotations:
        raise ValueError("getargspec can't describe keyword-only arguments or annotations")
    return _ArgSpec(*spec[:4])
