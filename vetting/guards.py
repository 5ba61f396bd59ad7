"""What a mend must be, so that neither a reviewer nor the mend's writer can poison the labels."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from code_review_env.mining.changes import source_of
from code_review_env.mining.evidence import differ_only_in_words, new_in_the_api
from code_review_env.mining.history import History
from code_review_env.mining.steadiness import STOPWATCH
from code_review_env.mining.suites import passing, run_through
from code_review_env.mining.tracing import MOST_FIX_LINES
from code_review_env.mining.trials import overlay_of
from code_review_env.parsing import TooComplex, parse_untrusted
from code_review_env.repositories.edits import edited
from code_review_env.repositories.off_limits import OffLimits
from code_review_env.sandbox.runners import Tests
from code_review_env.vetting.families import Edits, Family

_TEST_SECONDS = 2
_LOOKS_AT_ITS_CALLER = re.compile(
    r"_getframe|currentframe|inspect\.stack|extract_stack|sys\.modules|\bargv\b|__import__|__main__"
    r"|reproducer|(?i:pytest)"
)
_TOKEN = re.compile(r"\w+|\S")
_COMMONPLACE: tuple[object, ...] = (None, True, False, 0, 1, -1, "", b"", [], (), {})


class Guard:
    """Of one family's mends. With `history`, the tests that were hidden from it are run too."""

    def __init__(self, family: Family, history: History | None = None) -> None:
        self._family, self._history = family, history

    def why_it_is_no_mend(self, edits: Edits, reproducer: str) -> str:
        """By reading. Empty if nothing speaks against it."""
        mended = self._family.mended
        sides = [(mended.text(path), text) for path, text in edited(mended, edits).items()]
        added, old = "".join(edit.text for edit in edits), "".join(before for before, _ in sides)
        if STOPWATCH.search(reproducer):
            return "The reproducer measures time, and so may go otherwise on another machine."
        if any(self._adds_a_feature(*both) for both in sides):
            return "It adds a public function or parameter, which is a feature."
        if all(differ_only_in_words(*both) for both in sides):
            return "It changes only wording."
        if all(_differ_only_in_names(*both) for both in sides):
            return "It only renames something."
        if {*_LOOKS_AT_ITS_CALLER.findall(added)} - {*_LOOKS_AT_ITS_CALLER.findall(old)}:
            return "It looks at what calls it."
        compared = {x for _, after in sides for x in _compared(after)} - {
            x for b, _ in sides for x in _compared(b)
        }
        if special := sorted(compared & {*_literals(reproducer)}):
            return f"It makes a special case of {special[0][:80]}, which is in the reproducer."
        return ""

    def why_it_cannot_stand(self, edits: Edits, reproducer: str) -> str:
        """What no one can overrule, since the tasks would not work. Empty if there is nothing."""
        family, layout = self._family, self._family.layout
        if not edits:
            return "Nothing was edited."
        for path in {edit.path for edit in edits}:
            if path not in family.mended or not layout.is_source(path) or path in OffLimits(layout):
                return f"It edits {path}. Only the Python source that is there may be edited."
        if sum(max(edit.size, edit.end - edit.start) for edit in edits) > MOST_FIX_LINES:
            return f"It changes over {MOST_FIX_LINES} lines."
        if not overlay_of(family.workspace(), edits):
            return "It doesn't compile."
        workspace = family.workspace(family.after(edits))
        if not workspace.run(workspace.code_run(reproducer, quiet=True)).passed:
            return "The reproducer doesn't pass with it."
        if (
            visible := workspace.run_tests(Tests(workspace.test_files))
        ).failed and workspace.test_files:
            names = ", ".join(test.name for test in visible.failures[:3])
            return f"It breaks the repository's tests: {names}."
        witnesses = (workspace.code_run(defect.witness, quiet=True) for defect in family.defects)
        if not all(workspace.run(run).passed for run in witnesses) or self._breaks_hidden(edits):
            return "It breaks one of the repository's tests that are hidden from the task."
        return ""

    def _adds_a_feature(self, before: str, after: str) -> bool:
        added = new_in_the_api(before, after)
        overrides = {name for name in added if self._is_an_override(name, after)}
        return any(name.partition("(")[0] not in overrides for name in added)

    def _is_an_override(self, name: str, text: str) -> bool:
        """A method that its class had already, from Python or seemingly from a base class."""
        *owners, method = name.split(".")
        if not owners or "(" in name:
            return False
        bases = re.search(rf"class {owners[-1]}\(([^)]+)\)", text)
        mended, definition = self._family.mended, f"def {method}(".encode()
        sources = (mended[path] for path in mended if self._family.layout.is_source(path))
        return hasattr(object, method) or bool(bases and any(definition in s for s in sources))

    def _breaks_hidden(self, edits: Edits) -> bool:
        if not (files := sorted(self._hidden_tests)):
            return False
        workspace = self._family.workspace(self._family.mended.with_files(self._hidden_tests))
        before = run_through(workspace, Tests(files, each_cpu_seconds=_TEST_SECONDS))[0]
        tests = Tests(files, {test.name for test in passing(before)}, (), _TEST_SECONDS)
        return bool(tests.only) and workspace.run_tests(tests, overlay_of(workspace, edits)).failed

    @cached_property
    def _hidden_tests(self) -> dict[str, bytes]:
        """The task's test files, as the commit has them, where that is otherwise."""
        task, mended = self._family.first, self._family.mended
        if not (self._history and self._history.commit(task.commit)):
            return {}
        made = self._history.tree(task.commit)
        files = {*task.read_setup().test_files}.intersection(made.differences(mended))
        return {path: made[path] for path in files if path in made}


def _differ_only_in_names(before: str, after: str) -> bool:
    """One name takes another's place everywhere, or is added as a second name for it."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    if len(old) == len(new):
        swaps = {pair for pair in zip(old, new) if pair[0] != pair[1]}
        is_defined = re.compile(r"(?m)(?:def|class) (\w+)|(\w+) = ")
        defined = {name for names in is_defined.findall(before) for name in names}
        return all(was in defined and was not in new and now not in old for was, now in swaps)
    added = {*after.splitlines()} - {*before.splitlines(), ""}
    is_kept = {*before.splitlines()} <= {*after.splitlines()}
    return (
        is_kept
        and bool(added)
        and all(re.fullmatch(r"\w+ = [A-Za-z_][\w.]*", line) for line in added)
    )


def _compared(text: str) -> Iterator[str]:
    """The literals that it tests something for being equal to."""
    for node in ast.walk(source.tree) if (source := source_of(text)) else ():
        if isinstance(node, ast.Compare) and isinstance(
            node.ops[0], ast.Eq | ast.NotEq | ast.In | ast.NotIn
        ):
            for part in (node.left, *node.comparators):
                yield from _literals_in(part)
        elif isinstance(node, ast.MatchValue):
            yield from _literals_in(node.value)


def _literals(code: str) -> Iterator[str]:
    with suppress(SyntaxError, ValueError, TooComplex, RecursionError):
        yield from _literals_in(parse_untrusted(code))


def _literals_in(root: ast.AST) -> Iterator[str]:
    """But for such as 0 or one character, which any right mend may test for."""
    for node in ast.walk(root):
        if isinstance(node, ast.Constant | ast.List | ast.Tuple | ast.UnaryOp):
            with suppress(ValueError, TypeError):
                value = ast.literal_eval(node)
                if value not in _COMMONPLACE and not (isinstance(value, str) and len(value) < 3):
                    yield repr(list(value) if isinstance(value, tuple) else value)
