"""Traces a fix to the commit that brought its bug in.

Whoever last wrote the mended lines has mostly renamed or tidied them, and most later tests are of
later features. So reading only names suspects, and the fix's own test decides.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice

from code_review_env.mining import evidence
from code_review_env.mining.changes import Change, Skip, with_plain_lines
from code_review_env.mining.evidence import Claim
from code_review_env.mining.facts import Trace
from code_review_env.mining.fix_tests import tests_of, with_its_tests, witnesses_of
from code_review_env.mining.history import Commit, Unusable
from code_review_env.mining.lineage import Step, lineage
from code_review_env.mining.porting import Mend, Port, essence
from code_review_env.mining.project import Project
from code_review_env.mining.selection import with_only
from code_review_env.mining.trimming import trimmed
from code_review_env.repositories.edits import LineEdit, edited, split_lines
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import BESIDE
from code_review_env.sandbox.runners import Result

MOST_FIX_LINES = 40
MOST_CHANGED_LINES = 3 * MOST_FIX_LINES  # with comments and docstrings, which only a parse tells

_SMALL_FIX_LINES = 12
_MOST_TESTS = 3
_MOST_WRITERS = 3
_STEPS_BACK = (0, 3, 15)  # among the changes of the mended files
_COMPLAINT = re.compile(r"(?m)^E +[^+ ].*")
_TELLING_WORDS = 4
_NOT_REFUSED = re.compile(r"DID NOT|not raised|not triggered")
_NAME = re.compile(r"[A-Za-z_]\w*")


def trace_fix(
    project: Project, commits: Sequence[Commit], after: Commit | None = None
) -> list[Trace]:
    """Of the last of these commits, to the others. The one `after` it may hold its test."""
    *earlier, fix = commits
    try:
        change = Change(project, fix)
    except Skip:
        return []
    if not earlier or change.size > MOST_CHANGED_LINES:
        return []
    change = with_its_tests(project, change, (earlier[-1], after))
    is_shown = evidence.claim_of(change) >= Claim.TICKET or any(tests_of(change))
    if not (is_shown and 0 < (mend := Mend(change)).size <= MOST_FIX_LINES):
        return []
    if evidence.changes_only_words(change):
        return []
    project.history.read_changes(earlier)
    found = _Search(project, earlier, fix, change, mend).traces()
    return [trace.model_copy(update={"fixed_by": fix.sha}) for trace in found]


class _Search:
    def __init__(
        self, project: Project, earlier: Sequence[Commit], commit: Commit, fix: Change, mend: Mend
    ) -> None:
        self._project, self._commit, self._fix, self._mend = project, commit, fix, mend
        self._earlier = earlier
        self._claim = evidence.claim_of(fix)
        self._is_a_feature = evidence.adds_to_the_api(fix)
        self._running, self._results = project, dict[object, Result]()
        self._change_of = cache(self._reviewable)

    def traces(self) -> list[Trace]:
        if self._is_a_feature and self._claim < Claim.STATED:
            return []
        older: set[str] = set()  # writers before whom the bug was just the same
        with suppress(Unusable):  # which is said when the fix itself is mined
            for witness in self._failing_witnesses():
                if found := self._proven(witness, older):
                    return [self._trimmed(found) if len(found.fix) > 1 else found]
        return list(self._suspected(older))

    @cached_property
    def _steps(self) -> list[Step]:
        return list(lineage(self._project.history, self._earlier, self._fix, self._mend))

    @cached_property
    def _writers(self) -> list[Step]:
        """Those that could be reviewed, the oldest first."""
        fit = (step for step in self._steps if step.wrote and self._change_of(step.commit))
        return sorted(fit, key=lambda step: -len(step.wrote))[:_MOST_WRITERS][::-1]

    def _failing_witnesses(self) -> Iterator[str]:
        """Each leaves `_running` on a runtime where the fix makes it pass.

        All its runs are on that one, or a package's change could pass for a commit's.
        """
        is_worth_a_run = self._writers or self._claim == Claim.STATED
        fair = (w for w in witnesses_of(self._fix) if evidence.is_about_behaviour(w, self._fix))
        witnesses = list(islice(fair, _MOST_TESTS if is_worth_a_run else 0))
        for running in self._runtimes() if witnesses else ():
            self._running, works = running, False
            for witness in witnesses:
                before = self._at(self._earlier[-1].sha, witness)
                if not (self._seems_to_run(before) or self._at(self._commit.sha, witness).passed):
                    if works:
                        continue
                    break
                works = True
                # A test that can't even import what it needs is of a new feature.
                if before.failures and all(t.error != "CollectError" for t in before.failures):
                    yield witness
            if works:
                return

    def _seems_to_run(self, result: Result) -> bool:
        """With no claim, a test counts only if it passes on an older commit, which settles it."""
        errors = {test.error for test in result.failures}
        return result.passed or (self._claim == Claim.NONE and errors == {"AssertionError"})

    def _runtimes(self) -> Iterator[Project]:
        """First the one that is already there, since to resolve another takes seconds."""
        if surveyed := self._project.surveyed:
            yield replace(self._project, runtime=surveyed)
        if (own := self._project.as_surveyed(self._commit)).runtime != surveyed:
            yield own

    def _at(self, sha: str, witness: str) -> Result:
        key = sha, witness, repr(self._running.runtime)
        if key not in self._results:
            self._results[key] = self._run(self._running.tree(sha), witness)
        return self._results[key]

    def _proven(self, witness: str, older: set[str]) -> Trace | None:
        for step in self._writers:
            before = self._at(step.commit.parents[0], witness)
            if before.passed:
                return self._regression(step.commit, witness)
            if self._claim == Claim.NONE:
                continue
            if (made := self._at(step.commit.sha, witness)).passed:
                return self._regression(step.commit, witness)
            if _complaint(before) == _complaint(made):
                older.add(step.commit.sha)
            elif self._is_a_bug(step, made) and (found := self._mending(step.commit, witness)).fix:
                return found.model_copy(update={"origin": "introduced"})
        # What broke it may lie elsewhere than what mends it.
        for back in _STEPS_BACK if self._claim == Claim.STATED else ():
            if back < len(self._steps):
                commit = self._steps[back].commit
                if self._at(commit.sha if back == 0 else commit.parents[0], witness).passed:
                    return self._regression(commit, witness)
        return None

    def _regression(self, start: Commit, witness: str) -> Trace | None:
        """The test passes at that commit or just before it, and fails just before the fix."""
        is_source, history = self._fix.layout.is_source, self._project.history
        suspects = [
            commit
            for commit in self._earlier[self._earlier.index(start) :]
            if any(map(is_source, history.changed_paths(commit)))
        ]

        def fails(commit: Commit) -> bool:
            return not self._at(commit.sha, witness).passed

        place = 0 if fails(start) else bisect_left(suspects, True, 1, len(suspects) - 1, key=fails)
        culprit = suspects[min(place, len(suspects) - 1)]
        is_first = fails(culprit) and self._at(culprit.parents[0], witness).passed
        return self._mending(culprit, witness) if is_first else None

    def _is_a_bug(self, step: Step, made: Result) -> bool:
        """Of that commit, and not a wish that came later."""
        if self._is_a_feature or not made.failures or self._only_moved(step):
            return False
        if (change := self._change_of(step.commit)) and evidence.is_called_upkeep(change):
            return False
        if _NOT_REFUSED.search(made.output) and evidence.adds_a_refusal(self._mend):
            return False
        crashes = all(evidence.is_crash(test.error) for test in made.failures)
        return crashes or (self._claim == Claim.STATED and not evidence.adds_a_function(self._fix))

    def _only_moved(self, step: Step) -> bool:
        """Whether the faulty lines stood elsewhere before it, under whatever names."""
        change = self._change_of(step.commit)
        assert change is not None
        gone, added = set[str](), set[str]()
        for path, found in change.hunks.items():
            before, after = split_lines(change.before(path)), split_lines(change.head.text(path))
            gone.update(essence(before[row]) for hunk in found for row in hunk.old)
            added.update(essence(after[row]) for hunk in found for row in hunk.new)
        written = "".join(sorted(added))
        around = [key for piece in step.wrote for key in piece.around]
        # Lines that a later formatter joined were written in parts.
        if not any(key in written or any(len(a) > 8 and a in key for a in added) for key in around):
            return True
        faulty = [key for key in around if len(key) > 8]
        shapes = {_NAME.sub("_", key) for key in gone}
        moved = [k in gone or (len(s := _NAME.sub("_", k)) > 8 and s in shapes) for k in faulty]
        return bool(moved) and all(moved)

    def _suspected(self, older: set[str]) -> Iterator[Trace]:
        """No test shows their bug, and still they aren't sound."""
        if self._claim < Claim.TICKET or self._is_a_feature:
            return
        for step in self._writers:
            is_alone = len(step.wrote) == len(self._mend.pieces)
            is_likely = is_alone or self._mend.size <= _SMALL_FIX_LINES
            if is_likely and step.commit.sha not in older and not self._only_moved(step):
                port = self._ported(step.commit)
                yield Trace(culprit=step.commit.sha, fix=port.edits * port.is_whole)

    def _mending(self, culprit: Commit, witness: str) -> Trace:
        """With the fix as it applies to the culprit, if the test then passes there."""
        change = self._change_of(culprit)
        # What a revert takes away, it is meant to.
        if change and not evidence.is_a_revert(change):
            edits = self._ported(culprit).edits
            if edits and self._passes_with(edits, culprit, witness):
                return Trace(culprit=culprit.sha, fix=edits, witness=witness)
        return Trace(culprit=culprit.sha)

    def _passes_with(self, edits: Sequence[LineEdit], commit: Commit, witness: str) -> bool:
        tree = with_plain_lines(self._running.tree(commit.sha), (edit.path for edit in edits))
        return self._run(tree.with_texts(edited(tree, edits)), witness).passed

    def _trimmed(self, found: Trace) -> Trace:
        culprit = next(commit for commit in self._earlier if commit.sha == found.culprit)
        change = self._change_of(culprit)
        assert change is not None

        def are_enough(some: Sequence[LineEdit]) -> bool:
            edits = self._ported(culprit, some).edits
            return bool(edits) and self._passes_with(edits, culprit, found.witness)

        tree = with_plain_lines(change.head, (edit.path for edit in found.fix))
        kept = trimmed(found.fix, change, tree, are_enough)
        return found.model_copy(update={"fix": self._ported(culprit, kept).edits})

    def _ported(self, commit: Commit, only: Sequence[LineEdit] | None = None) -> Port:
        if not (change := self._change_of(commit)):
            return Port()
        later = [step for step in self._steps if step.commit.number <= commit.number]
        paths = later[0].paths if later else {}
        try:
            tree = with_plain_lines(change.head, {*paths.values(), *self._fix.hunks})
        except Skip:
            return Port()
        return self._mend.onto(tree, paths, only)

    def _reviewable(self, commit: Commit) -> Change | None:
        with suppress(Skip):
            return Change(self._project, commit)
        return None

    def _run(self, tree: Tree, witness: str) -> Result:
        beside = witness.partition("\n")[0].removeprefix(BESIDE)
        files = [beside] if beside in tree else self._project.test_files(tree)[:1]
        tree = with_only(tree, self._project.test_files(tree), files)
        return self._running.workspace(tree, (), files).run_once(witness)


def _complaint(result: Result) -> list[str]:
    """Of a crash only its start, since the rest may count or name what has changed meanwhile."""
    said = _COMPLAINT.findall(result.output)
    crashes = all(evidence.is_crash(test.error) for test in result.failures)
    return [" ".join(line.split()[:_TELLING_WORDS]) for line in said] if crashes else said
