"""Whether a reviewer could find a defect from what is shown."""

import ast
import builtins
import keyword
import re
from collections.abc import Iterable, Sequence

from code_review_env.mining.candidates import Candidate
from code_review_env.mining.changes import Change
from code_review_env.mining.witnesses import Definition
from code_review_env.repositories.edits import split_lines
from code_review_env.sandbox.runners import TestResult

_FAILED_CHECKS = {"AssertionError", "Failed", ""}
_TYPE_ERRORS = {"AttributeError", "TypeError"}
_COMMON = {*keyword.kwlist, "self", "cls", *(name for name in vars(builtins) if name.islower())}
_STEM = 5


def is_findable(
    change: Change,
    candidate: Candidate,
    failures: Sequence[TestResult],
    hidden: Iterable[Definition],
) -> bool:
    """It crashes, breaks what base did, or goes against the description or a docstring."""
    errors = {test.error for test in failures}
    # Nobody merges `name.append(x)` for `names.append(x)`.
    if errors & _TYPE_ERRORS and candidate.kind.startswith(("wrong_", "swapped_")):
        return False
    assert candidate.function is not None
    told = f"{change.title} {change.description} {ast.get_docstring(candidate.function) or ''}"
    lines = split_lines(change.head.text(candidate.edits[0].path))
    sound = "".join(line for edit in candidate.edits for line in lines[edit.start : edit.end])
    lost = names_in(sound) - names_in("".join(edit.text for edit in candidate.edits))
    if candidate.kind == "wrong_exception":
        return any(name in told for name in lost)
    # Code that fails anyway, with another exception than a hidden test expects, is no crash.
    if errors - _FAILED_CHECKS and not re.search(r"(?m)^\s*raise ", sound):
        return True
    if any(test.text_in(change.base) == test.text_in(change.head) for test in hidden):
        return True
    # Wrong code can be read, if something says what it is for. Missing code must be asked for.
    is_missing = candidate.origin == "omitted" or candidate.kind.startswith(("missing", "dropped"))
    subject = lost if is_missing else {*names_in(sound), candidate.function.name}
    return bool(_stems(" ".join(subject)) & _stems(told))


def names_in(code: str) -> set[str]:
    uncommented = re.sub(r"#.*", "", code)
    return set(re.findall(r"[A-Za-z_]\w{2,}", uncommented)) - _COMMON


def _stems(text: str) -> set[str]:
    words = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text)
    return {word.lower().removesuffix("s")[:_STEM] for word in words} - {"the", "and", "for", "not"}
