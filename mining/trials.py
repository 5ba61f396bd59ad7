"""Tries candidates against the tests that reach them, and keeps those that only a few catch."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from code_review_env.authoring.generator.workbench import in_turn
from code_review_env.mining.candidates import Candidate, needs_a_wider_look
from code_review_env.mining.changes import Change
from code_review_env.mining.coverage import Coverage
from code_review_env.mining.doctests import Doctests
from code_review_env.mining.fairness import is_findable
from code_review_env.mining.reach import rough
from code_review_env.mining.suites import TEST_CPU_SECONDS, files_of
from code_review_env.mining.tells import Tells
from code_review_env.mining.witnesses import (
    Definition,
    collected_as,
    definition_of,
    new_tests,
    standing_alone,
)
from code_review_env.repositories.edits import LineEdit, edited
from code_review_env.repositories.workspace import Workspace, bytecode
from code_review_env.sandbox.runners import Result, TestResult, Tests

MOST_CATCHING_TESTS = 5

_MOST_TRIES, _MOST_HARD_TRIES = 16, 30
_LEAST_TRIES, _TRYING_SECONDS = 6, 20  # where each try is slow
_MOST_FULL_TRIES = 6
_FEW_TESTS = 25
# A linter finds the first two, and a hang would cost every proof its whole time limit.
_UNWANTED_ERRORS = re.compile("NameError|UnboundLocalError|TookTooLong|MemoryError|CollectError")


class Caught(NamedTuple):
    candidate: Candidate
    hidden: frozenset[Definition]  # the tests that catch it
    witnesses: Sequence[str]
    test_files: Sequence[str]  # those that reach it


class Trials:
    """Bounded by counts and not by time, so that a seed gives one pack."""

    def __init__(
        self, change: Change, workspace: Workspace, coverage: Coverage | None = None
    ) -> None:
        self._change, self._workspace = change, workspace
        self.tries, self._doctests, self._tells = 0, Doctests(workspace), Tells(change)
        self.coverage = coverage or Coverage(change, workspace)
        self._reaching = files_of(self.coverage.reaching_tests)
        self._own_tests = self.coverage.written_in(set(new_tests(change)))

    def caught(self, candidates: Sequence[Candidate], rng: random.Random) -> Iterator[Caught]:
        """On different lines, for as long as there are such."""
        taken: set[tuple[str, int]] = set()
        promising = islice(self._promising(candidates, taken, rng), _MOST_FULL_TRIES)
        for candidate, overlay, whole in promising:
            # Whole files this time, since a test may lean on what an earlier one left behind.
            files = files_of(self.coverage.tests_around(candidate.edits))
            if failures := self._judged(candidate, whole or self._run(overlay, files)):
                alone = (standing_alone(self._change.head, collected_as(t)) for t in failures[:4])
                if witnesses := sorted(filter(None, alone), key=len):
                    taken |= candidate.lines
                    yield Caught(candidate, self._written(failures), witnesses, files)

    def _promising(
        self, candidates: Sequence[Candidate], taken: set[tuple[str, int]], rng: random.Random
    ) -> Iterator[tuple[Candidate, dict[str, bytes], Result | None]]:
        """Those that a first few tests catch, with the result if those were their whole files.

        One that fails every test that reaches it is plain to see, so a hard commit gets none such.
        """
        waiting = self._most_promising_first(candidates, rng)
        is_hard = self._change.difficulty == "hard"
        most_tries = _MOST_HARD_TRIES if is_hard else _MOST_TRIES
        if self.coverage.is_selection:
            affordable = int(_TRYING_SECONDS / rough(self.coverage.reaching_seconds))
            most_tries = min(most_tries, max(_LEAST_TRIES, affordable))
        while waiting and self.tries < most_tries:
            waiting.remove(
                candidate := next((c for c in waiting if not c.lines & taken), waiting[0])
            )
            few = self._few_tests(candidate)
            most_failures = len(self.coverage.tests_of(candidate.edits)) - is_hard
            if not most_failures or not (overlay := self._overlay(candidate)):
                continue
            self.tries += 1
            if self.coverage.is_selection and self._doctests.catch(candidate, overlay):
                continue  # which in a long suite is the quicker thing to find out
            files = files_of(self.coverage.tests_around(candidate.edits))
            is_whole = self.coverage.is_selection and self.coverage.count_in(files) <= 2 * len(few)
            result = (
                self._run(overlay, files) if is_whole else self._run(overlay, files_of(few), few)
            )
            failures = self._judged(candidate, result)
            if 0 < len(failures) <= most_failures and (
                self.coverage.is_selection or not self._doctests.catch(candidate, overlay)
            ):
                yield candidate, overlay, result if is_whole else None

    def _few_tests(self, candidate: Candidate) -> set[str]:
        """Where many reach it, only the commit's own are likely to be alone in catching it."""
        tests = self.coverage.tests_of(candidate.edits)
        return tests if len(tests) <= _FEW_TESTS else tests & self._own_tests

    def _most_promising_first(
        self, candidates: Sequence[Candidate], rng: random.Random
    ) -> list[Candidate]:
        """Kinds take turns. Those that the diff alone doesn't show come first.

        Then come those that few tests reach, being cheap to try.
        """
        groups: dict[tuple[int, str], list[Candidate]] = defaultdict(list)
        for candidate in filter(self._few_tests, rng.sample(candidates, len(candidates))):
            is_common = len(self.coverage.tests_of(candidate.edits)) > _FEW_TESTS
            rank = 0 if needs_a_wider_look(self._change, candidate) else 1 + is_common
            groups[rank * bool(candidate.kind), candidate.kind].append(candidate)
        omitted = groups.pop((0, ""), [])
        ordered = omitted[:3]
        for rank, most in enumerate((_MOST_TRIES // 2, None, None)):
            kinds = [group for key, group in groups.items() if key[0] == rank]
            ordered += islice(in_turn(g[:3] for g in rng.sample(kinds, len(kinds))), most)
        return ordered + omitted[3:]

    def _overlay(self, candidate: Candidate) -> dict[str, bytes]:
        is_fit = not self._tells.give_away(candidate)
        return overlay_of(self._workspace, candidate.edits) if is_fit else {}

    def _run(
        self, overlay: dict[str, bytes], files: Sequence[str], only: set[str] | None = None
    ) -> Result:
        dropped = self.coverage.dropped
        tests = Tests(files, only, dropped, TEST_CPU_SECONDS, MOST_CATCHING_TESTS)
        return self._workspace.run_tests(tests, overlay, among=self._reaching)

    def _judged(self, candidate: Candidate, result: Result) -> list[TestResult]:
        """The failures, if they make it a defect. A survivor is neither that nor sound."""
        failures = result.failures
        if any(t.outcome == "unfinished" or _UNWANTED_ERRORS.fullmatch(t.error) for t in failures):
            return []
        can_be_hidden = all(definition_of(self._change.head, test) for test in failures)
        if result.stopped or not can_be_hidden or not result.reached_the_end:
            return []
        hidden = self._written(failures)
        is_fair = failures and is_findable(self._change, candidate, failures, hidden)
        return failures if is_fair and len(hidden) <= MOST_CATCHING_TESTS else []

    def _written(self, tests: Iterable[TestResult]) -> frozenset[Definition]:
        return frozenset(filter(None, (definition_of(self._change.head, test) for test in tests)))


def overlay_of(workspace: Workspace, edits: Iterable[LineEdit]) -> dict[str, bytes]:
    """Empty if the edited code doesn't compile."""
    texts = edited(workspace.tree, edits)
    overlay = {
        path: bytecode(path, text.encode(), workspace.interpreter) for path, text in texts.items()
    }
    return overlay if all(overlay.values()) else {}
