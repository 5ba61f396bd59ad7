"""Traces a fix to the commit that brought its bug in.

`git blame` alone mostly names renames and clean-ups, so the fix's own test is what decides.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property

from code_review_env.mining.changes import Change, Skip
from code_review_env.mining.facts import Trace
from code_review_env.mining.history import Commit, Unusable
from code_review_env.mining.project import Project
from code_review_env.mining.selection import with_only
from code_review_env.mining.witnesses import new_tests, standing_alone
from code_review_env.repositories.edits import LineEdit, edited, hunks, split_lines
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import BESIDE
from code_review_env.sandbox.runners import Result

_MOST_FIX_LINES = 40
_SMALL_FIX_LINES = 6
_MOST_TESTS = 4
_SAYS_FIX = re.compile(r"\b(fix|bug|regress|broke|crash|wrong|incorrect|correct)", re.IGNORECASE)
_SAYS_COSMETIC = re.compile(
    r"(?i)\b(typo|typing|doc|comment|lint|flake|mypy|pep.?8|spell|style|ci\b)"
)


def trace_fix(project: Project, commits: Sequence[Commit]) -> list[Trace]:
    """Of the last of these commits, to the others."""
    *earlier, fix = commits
    try:
        change = Change(project, fix)
    except Skip:
        return []
    if not earlier or change.size > _MOST_FIX_LINES:
        return []
    witnesses = [text for test in new_tests(change) if (text := standing_alone(change.head, test))]
    search = _Search(project, earlier, fix, change)
    for witness in witnesses[:_MOST_TESTS]:
        try:
            before = search.run(earlier[-1].sha, witness)
        except Unusable:  # which is said when the fix itself is mined
            break
        # A test that can't even import what it needs is of a new feature.
        if before.failures and all(test.error != "CollectError" for test in before.failures):
            return search.regression(witness) or search.born_faulty(witness)
    return search.born_faulty(None)


def may_be_a_fix(commit: Commit, paths: Sequence[str], layout: Layout | None = None) -> bool:
    layout = layout or Layout(Tree({}, lambda _: b""))
    is_marked = any(map(layout.is_test_code, paths)) or _SAYS_FIX.search(commit.message)
    return bool(is_marked and any(map(layout.is_source, paths)))


class _Search:
    def __init__(
        self, project: Project, earlier: Sequence[Commit], commit: Commit, fix: Change
    ) -> None:
        self._project, self._commit, self._fix = project, commit, fix
        self._commits = [commit for commit in earlier if commit.parents]
        self._layout = project.layout(fix.head)
        self._parent = earlier[-1].sha
        self.run = cache(lambda sha, witness: self._run(self._running.tree(sha), witness))

    @cached_property
    def _running(self) -> Project:
        """Every step is on the fix's runtime, or a package's change could pass for a commit's."""
        return self._project.as_surveyed(self._commit)

    def _run(self, tree: Tree, witness: str) -> Result:
        beside, files = (
            witness.partition("\n")[0].removeprefix(BESIDE),
            self._project.test_files(tree),
        )
        if beside in tree:
            tree, files = with_only(tree, files, [beside]), [beside]
        workspace = self._running.workspace(tree, (), files)
        # It is run once, and so a nursery would only add to the cost.
        return workspace.run(replace(workspace.code_run(witness, quiet=True), opening=None))

    def regression(self, witness: str) -> list[Trace]:
        changes = [(commit, self._changed_source(commit)) for commit in self._commits]
        suspects = [commit for commit, paths in changes if paths]
        nearby = [c for c, paths in changes[::-1] if paths & self._fix.hunks.keys()]
        # Ever longer steps back, since before some point the test fails for want of the feature.
        probes = [*(nearby[2**n - 1] for n in range(len(nearby).bit_length())), *suspects[-1:]]
        passing = (c for c in dict.fromkeys(probes) if self.run(c.parents[0], witness).passed)
        if (start := next(passing, None)) is None:
            return []
        low, high = suspects.index(start), len(suspects) - 1
        while low < high:  # it passes before `low`, and fails after `high`
            middle = (low + high) // 2
            if self.run(suspects[middle].sha, witness).passed:
                low = middle + 1
            else:
                high = middle
        culprit = suspects[low]
        if not self.run(culprit.parents[0], witness).passed:
            return []
        return [Trace(culprit=culprit.sha, fix=self._mend(culprit, witness), witness=witness)]

    def born_faulty(self, witness: str | None) -> list[Trace]:
        """New code that never worked is no regression, but its commit isn't sound either."""
        if not _SAYS_FIX.search(self._fix.title) or _SAYS_COSMETIC.search(self._fix.title):
            return []
        blamed, in_git = set(), self._project.history.tree(self._parent)
        for path, found in self._fix.hunks.items():
            lines = {n + 1 for old, _ in found for n in old or [old.start - 1] if n >= 0}
            if (
                lines and (was := self._fix.old_path(path)) in in_git
            ):  # not a file that a build writes
                blamed |= self._project.history.blame(self._parent, was, sorted(lines))
        # A small fix touches only faulty lines. A larger one must be shown to mend the commit.
        is_small = self._fix.size <= _SMALL_FIX_LINES
        suspects = (commit for commit in self._commits if commit.sha in blamed)
        return [
            Trace(culprit=c.sha)
            for c in suspects
            if is_small or (witness and self._mend(c, witness))
        ]

    def _changed_source(self, commit: Commit) -> set[str]:
        return set(filter(self._layout.is_source, self._project.history.changed_paths(commit)))

    def _mend(self, culprit: Commit, witness: str) -> tuple[LineEdit, ...]:
        """The fix as it applies to the culprit, if the test then passes there."""
        with suppress(Skip):
            tree = Change(self._running, culprit).head
            if edits := tuple(_moved_back(self._fix, tree)):
                mended = tree.with_texts(edited(tree, edits))
                return edits if self._run(mended, witness).passed else ()
        return ()


def _moved_back(fix: Change, tree: Tree) -> Iterator[LineEdit]:
    """The hunks of a fix whose lines are as they were in an older tree."""
    for path, found in fix.hunks.items():
        if path not in tree or path not in fix.head:
            continue
        before, after = split_lines(fix.before(path)), split_lines(fix.head.text(path))
        drift = hunks(before, split_lines(tree.text(path)))
        for old, new in found:
            if any(d.old.start < old.stop and old.start < d.old.stop for d in drift):
                continue
            shift = sum(len(d.new) - len(d.old) for d in drift if d.old.stop <= old.start)
            text = "".join(after[new.start : new.stop])
            yield LineEdit(path, old.start + shift, old.stop + shift, text)
