"""The imports that an agent's code begins with, which many runs can share.

They are matched and not parsed: Python's parser takes memory that grows with the square of a dotted
name. A miss costs only speed.
"""

import re
import sys
from collections.abc import Iterator, Set

_READ_CHARS = 4000
_PRELOADED = {*sys.stdlib_module_names, "pytest"}
_LINE = re.compile(
    r"""(?: import[ ]++(?P<modules>[\w., ]++)
          | from[ ]++(?P<source>[\w.]{1,200}+)[ ]++import[ ]*+(?P<names>\([\w,\s]*+\)|[\w,* ]++)
          | (?P<quotes>\"{3}|'{3})(?:(?!(?P=quotes))[^\\])*+(?P=quotes)
        )?[ \t]*+(?:\#.*+)?\r?\n""",
    re.VERBOSE,
)


def first_imports(code: str, module_names: Set[str]) -> str:
    """Of modules alone, so that code which takes other names from them has the same."""
    return "\n".join(dict.fromkeys(_statements(f"{code}\n"[:_READ_CHARS], module_names)))


def _statements(text: str, module_names: Set[str]) -> Iterator[str]:
    at = 0
    while line := _LINE.match(text, at):
        at = line.end()
        yield from (f"import {name}" for name in _names(line["modules"]) if _is_own(name))
        if (source := line["source"]) and _is_own(source):
            inner = sorted(module_names & set(_names(line["names"])))
            yield f"from {source} import {', '.join(['__name__', *inner])}"


def _names(listed: str | None) -> list[str]:
    """Without what they are imported as."""
    parts = (part.split() for part in (listed or "").strip("()").split(","))
    return [words[0] for words in parts if words]


def _is_own(module: str) -> bool:
    return module.partition(".")[0] not in _PRELOADED
