"""Which tests reach which statements of the functions that a commit changed."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from code_review_env.graders.syntax import parse_or_none
from code_review_env.mining.changes import Change, Skip, functions, lines_of
from code_review_env.mining.reach import SLOW_SECONDS
from code_review_env.mining.steadiness import unsteady_tests
from code_review_env.mining.suites import TOO_SLOW, passing, run_suite, was_refused
from code_review_env.mining.witnesses import Definition, collected_as, definition_of, new_tests
from code_review_env.repositories.edits import LineEdit, split_lines
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Interpreter, Result

_LEAST_TESTED = 0.75  # of the statements that a commit adds to functions
_MOST_REFUSED = 0.25  # tests that reach the change, for each one that passes
_DEPTH = re.compile(r"(?m)^[ \t]*(?=[^\s#])")


class Untested(Skip):
    """Another runner or runtime may do better."""

    def __init__(self, why: str, result: Result, may_be_our_fault: bool) -> None:
        super().__init__(why)
        self.result, self.may_be_our_fault = result, may_be_our_fault


class Coverage:
    """Runs the workspace's tests once, with a probe before each of those statements. Raises Skip.

    With `cases_seconds`, tests that prove slow are dropped, unless they are the commit's own.
    """

    def __init__(self, change: Change, workspace: Workspace, cases_seconds: float = 0) -> None:
        self._head = change.head
        self._places: list[tuple[str, range]] = []  # by the probe's number
        overlay = dict(self._instrumented(change, workspace.interpreter))
        result, fatal = run_suite(workspace, overlay, cases_seconds)
        if not passing(result):
            raise Untested("has no test that passes here", result, True)
        unsteady = unsteady_tests(workspace, result, cases_seconds)
        own = {name for test in new_tests(change) for name in (test, Definition(test.path, ""))}
        self.is_selection = bool(cases_seconds)
        first = next(iter(result.tests.values()))  # which pays for whatever is set up on first use
        slow = [
            test
            for test in (result.tests.values() if cases_seconds else ())
            if test.error == TOO_SLOW
            or (test.seconds > SLOW_SECONDS and test != first and collected_as(test) not in own)
        ]
        unfit = [*slow, *(test for test in result.tests.values() if test.name in unsteady)]
        # They aren't tried on any defect, and so can't stay where the agent could run them.
        self.untried = {d for test in unfit if (d := definition_of(change.head, test))}
        self.dropped = fatal | {test.name for test in (*result.failures, *unfit)}
        self._passing = [test for test in passing(result) if test.name not in self.dropped]
        self._at_import = result.probes_outside_tests
        self._tests: dict[int, set[str]] = defaultdict(set)
        for test in self._passing:
            for probe in test.probes:
                self._tests[probe].add(test.name)
        refused = [test for test in result.failures if was_refused(test)]
        reaching = sum(bool(test.probes) for test in refused)
        self.wants_more_rights = any(collected_as(test) in own for test in refused) or (
            reaching > _MOST_REFUSED * len(self.reaching_tests)
        )
        self._require_evidence(
            change, result, own - {collected_as(t) for t in unfit if t.name in unsteady}
        )

    def _require_evidence(self, change: Change, result: Result, own: set[Definition]) -> None:
        """That the commit is sound. Its untested code is where unknown bugs lie."""
        # A test that the sandbox stops says nothing against the code.
        failures = (t for t in result.failures if t.error not in ("PermissionError", TOO_SLOW))
        if any(collected_as(test) in own for test in failures):
            raise Untested("fails its own tests on this Python", result, True)
        added = {(p, n + 1) for p, found in change.hunks.items() for _, new in found for n in new}
        probes = self._at_import.union(*(test.probes for test in passing(result)))
        reached = [
            probe in probes
            for probe, (path, lines) in enumerate(self._places)
            if (path, lines.start) in added
        ]
        if sum(reached) < _LEAST_TESTED * len(reached):
            why = "is too little tested to be offered as sound"
            raise Untested(why, result, self.wants_more_rights)

    @property
    def reaching_tests(self) -> set[str]:
        return self._tests_at(set(range(len(self._places))))

    @property
    def reaching_seconds(self) -> float:
        reaching = self.reaching_tests
        return sum(test.seconds for test in self._passing if test.name in reaching)

    def count_in(self, files: Collection[str]) -> int:
        return sum(test.name.partition("::")[0] in files for test in self._passing)

    def written_in(self, definitions: Collection[Definition]) -> set[str]:
        return {test.name for test in self._passing if collected_as(test) in definitions}

    def tests_of(self, edits: Iterable[LineEdit]) -> set[str]:
        return self._tests_at({probe for edit in edits for probe in self._probes_of(edit)})

    def tests_around(self, edits: Iterable[LineEdit]) -> set[str]:
        """All that the edits can affect. Code that moves to another block meets other tests."""
        probes = set()
        for edit in edits:
            probes.update(self._probes_of(edit))
            if self._changes_depth(edit):
                places = enumerate(self._places)
                probes.update(n for n, (p, at) in places if p == edit.path and edit.start in at)
        return self._tests_at(probes)

    def _changes_depth(self, edit: LineEdit) -> bool:
        old = split_lines(self._head.text(edit.path))[edit.start : edit.end]
        before, after = (_DEPTH.findall(text) for text in ("".join(old), edit.text))
        return bool(before and after) and (before[0], min(before)) != (after[0], min(after))

    def _tests_at(self, probes: set[int]) -> set[str]:
        if probes & self._at_import:
            return {test.name for test in self._passing}
        return {name for probe in probes for name in self._tests[probe]}

    def _probes_of(self, edit: LineEdit) -> list[int]:
        """Of the innermost statement around it, and of those that it replaces."""
        places = [(n, lines) for n, (path, lines) in enumerate(self._places) if path == edit.path]
        first = edit.start + 1 if edit.end > edit.start else edit.start
        around = [(len(lines), n) for n, lines in places if first in lines]
        # Lines that are put in after a block are reached without it.
        chosen = (min if edit.end > edit.start else max)(around, default=None)
        replaced = [n for n, lines in places if edit.start < lines.start <= edit.end]
        return [chosen[1], *replaced] if chosen else replaced

    def _instrumented(self, change: Change, python: Interpreter) -> Iterator[tuple[str, bytes]]:
        for path, found in change.hunks.items():
            if not (module := parse_or_none(change.head.text(path))):
                continue
            changed = {n for _, new in found for n in range(new.start, new.stop + 1)}
            for _, function in functions(module):
                if changed.intersection(lines_of(function)):
                    self._instrument(path, function)
            try:
                yield path, python.compile(module, path)
            except SyntaxError:
                why = f"has source that Python {python.name} can't compile"
                raise Untested(why, Result(False, "", reached_the_end=True), False) from None

    def _instrument(self, path: str, function: Any) -> None:
        for node in list(ast.walk(function)):
            is_whole = node is function
            for field in ("body", "orelse", "finalbody"):
                if isinstance(block := getattr(node, field, None), list) and block:
                    is_documented = isinstance(getattr(block[0], "value", None), ast.Constant)
                    start = int(is_documented and isinstance(block[0], ast.Expr))
                    entry = [self._probe(path, function)] if is_whole else []
                    probed = [s for old in block[start:] for s in (self._probe(path, old), old)]
                    block[start:] = entry + probed

    def _probe(self, path: str, statement: ast.stmt) -> ast.stmt:
        add = ast.Attribute(ast.Name("__probes__", ast.Load()), "add", ast.Load())
        probe = ast.Expr(ast.Call(add, [ast.Constant(len(self._places))], []))
        self._places.append((path, lines_of(statement)))
        return ast.fix_missing_locations(ast.copy_location(probe, statement))
