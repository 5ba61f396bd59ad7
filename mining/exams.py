"""Works out the tests that judge a repair, by running them with and without the real fix."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from code_review_env.graders.repair import fault_in, sit, unfixed
from code_review_env.mining.changes import Skip
from code_review_env.mining.decoys import Copy, with_copies
from code_review_env.mining.project import Project
from code_review_env.mining.reach import rough
from code_review_env.mining.suites import files_of, passing, run_through
from code_review_env.mining.witnesses import Definition, definition_of
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.common.results import function_of
from code_review_env.sandbox.runners import Result, TestResult, Tests
from code_review_env.tasks.repairs import Exam

_EXAM_SECONDS = 35.0  # for the tests themselves, with the real fix. The slowest are left out.
_SHORT_LIMIT, _LONG_LIMIT = 32.0, 80.0  # only two, so that the clock's noise seldom changes a task
_MOST_COPIED_TESTS = 2  # of those that the fix makes pass, beside one of the others
_QUICK_SECONDS = 0.25  # a slower test gets fewer copies


class Rehearsal:
    """`tests` are those that may count.

    `suspects` are tests without their parameters, or files. All others pass without the fix too.
    """

    def __init__(
        self,
        project: Project,
        base: Tree,
        mended: Tree,
        fixed_paths: Sequence[str],
        tests: Tests,
        suspects: Collection[str],
    ) -> None:
        self.project, self.base, self.mended = project, base, mended
        self._fixed_paths, self._suspects = tuple(sorted(fixed_paths)), suspects
        self.files, self._tests = tests.targets, replace(tests, by_case=True)

    @cached_property
    def with_the_fix(self) -> Workspace:
        return self._workspace(self.mended)

    @cached_property
    def with_the_bug(self) -> Workspace:
        return self._workspace(unfixed(self.base, self.mended, self._fixed_paths))

    @cached_property
    def after(self) -> tuple[Result, set[str]]:
        """Also the cases in which a run ended."""
        return run_through(self.with_the_fix, self._tests)

    @cached_property
    def before(self) -> Result:
        dropped = {*self.after[1], *(test.name for test in self.after[0].failures)}
        only = {function_of(t.name) for t in passing(self.after[0]) if self._is_suspect(t.name)}
        tests = replace(self._tests, targets=files_of(only), only=only, dropped=dropped)
        return run_through(self.with_the_bug, tests)[0]

    def exam(self, wanted: Collection[str], rng: random.Random) -> tuple[Exam, Workspace]:
        """Of those cases that pass with the fix, with a workspace for it. Raises Skip."""
        cases = {test.name: test for test in passing(self.after[0]) if test.name in wanted}
        kept = {test.name for test in passing(self.before)}
        kept |= {name for name in cases if not self._is_suspect(name)}
        if not (self.before.tests or self.before.failed) or kept >= cases.keys():
            raise Skip("has no test that fails without it and passes with it")
        room = _EXAM_SECONDS
        by_need = sorted(cases.values(), key=lambda test: (test.name in kept, rough(test.seconds)))
        cases = {
            t.name: t for t in by_need if (room := room - t.seconds) >= 0 or t.name not in kept
        }
        unwanted = {*self.after[0].tests, *self.after[1]} - cases.keys()
        tree, copies = with_copies(self.mended, self._to_copy(cases, kept, rng), rng)
        planted = {
            name: (of, copy) for of in cases for name, copy in self._copies(cases[of], copies)
        }
        unwanted |= {
            n
            for t in self.after[0].tests.values()
            if t.name in unwanted
            for n, _ in self._copies(t, copies)
        }
        true = {name: name for name in cases} | {
            n: of for n, (of, c) in planted.items() if not c.is_turned
        }
        exam = Exam(
            fixed_paths=self._fixed_paths,
            fail_to_pass=tuple(sorted(name for name, of in true.items() if of not in kept)),
            pass_to_pass=tuple(sorted(name for name, of in true.items() if of in kept)),
            must_fail=tuple(sorted(planted.keys() - true.keys())),
            dropped=tuple(sorted(unwanted)),
            time_limit=_SHORT_LIMIT if 4 * self.after[0].seconds <= _SHORT_LIMIT else _LONG_LIMIT,
        )
        workspace = self._workspace(tree)
        return _as_it_turns_out(exam, workspace), workspace

    def _is_suspect(self, case: str) -> bool:
        return function_of(case) in self._suspects or case.partition("::")[0] in self._suspects

    def _workspace(self, tree: Tree) -> Workspace:
        return self.project.workspace(tree, (), self.project.test_files(tree))

    def _to_copy(
        self, cases: Mapping[str, TestResult], kept: Collection[str], rng: random.Random
    ) -> list[tuple[Definition, int]]:
        seconds: dict[Definition, float] = {}
        fixed = set()
        for name, test in sorted(cases.items()):
            if place := self._definition(test):
                seconds[place] = seconds.get(place, 0) + test.seconds
                fixed |= {place} if name not in kept else set()
        others = [
            place for place in seconds if place not in fixed and seconds[place] < _QUICK_SECONDS
        ]
        chosen = rng.sample(sorted(fixed), min(len(fixed), _MOST_COPIED_TESTS))
        chosen += rng.sample(others, min(len(others), 1))
        return [
            (place, 3 if place in fixed and seconds[place] < _QUICK_SECONDS else 1)
            for place in chosen
        ]

    def _copies(self, test: TestResult, copies: Sequence[Copy]) -> Iterator[tuple[str, Copy]]:
        """The node id of each copy of that case."""
        function, place = function_of(test.name), self._definition(test)
        for copy in (copy for copy in copies if copy.of == place):
            yield function + copy.ending + test.name.removeprefix(function), copy

    def _definition(self, test: TestResult) -> Definition | None:
        return definition_of(self.mended, test._replace(name=function_of(test.name)))


def _as_it_turns_out(exam: Exam, workspace: Workspace) -> Exam:
    """Without the tests that don't do as they should when the real fix sits it."""
    for _ in range(3):
        if not fault_in(exam, result := sit(exam, workspace)):
            return exam

        def having(outcome: str, names: Sequence[str], result: Result = result) -> list[str]:
            return [n for n in names if n in result.tests and result.tests[n].outcome == outcome]

        left = {
            "fail_to_pass": having("passed", exam.fail_to_pass),
            "pass_to_pass": having("passed", exam.pass_to_pass),
            "must_fail": having("failed", exam.must_fail),
        }
        if not (left["fail_to_pass"] and result.reached_the_end):
            break
        dropped = {*exam.dropped, *result.tests}.difference(*left.values())
        exam = Exam.model_validate(vars(exam) | left | {"dropped": sorted(dropped)})
    raise Skip("has tests whose outcomes change from one run to the next")
