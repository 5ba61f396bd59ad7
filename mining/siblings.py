"""The pull requests of one commit: a sound one, and faulty ones that look just like it."""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from pydantic import BaseModel

from code_review_env.authoring.generator.source import digest, seeded
from code_review_env.graders.budget import REVIEW_SECONDS, Budget
from code_review_env.graders.proof import Attempt, Proof
from code_review_env.mining.candidates import Candidate, candidates
from code_review_env.mining.changes import Change, Skip, source_of
from code_review_env.mining.coverage import Coverage
from code_review_env.mining.history import Commit, Unusable
from code_review_env.mining.places import placed
from code_review_env.mining.project import Project
from code_review_env.mining.regressions import Trace
from code_review_env.mining.staging import Stage, covered, stages
from code_review_env.mining.suites import TEST_CPU_SECONDS, passing, run_suite
from code_review_env.mining.trials import Caught, Trials, overlay_of
from code_review_env.mining.witnesses import former_selves, without_tests
from code_review_env.repositories.edits import (
    LineEdit,
    changed_lines,
    edited,
    split_lines,
    tree_diff,
)
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree, object_id
from code_review_env.repositories.workspace import BESIDE, CODE_LIMITS, Workspace
from code_review_env.sandbox.runners import OUR_PYTHON, Tests
from code_review_env.tasks.pull_requests import MOST_DEFECTS, PullRequestTask

_FAULTY_SIBLINGS = (2, 2, 2, 3, 3)  # some commits give fewer
_MORE_DEFECTS = {"easy": (0,), "medium": (0, 0, 1), "hard": (1, 2)}  # in one of them
_PROOF_RUNS = 1  # on each tree, beside those of the trials
_NO_DEFECT = "has no findable defect that only a few tests catch"
_KNOWN_BUG = "has a bug that a later commit fixed, and that can't be set apart"


class Mined(BaseModel, frozen=True):
    """What a commit gave. Its trees are git's, with these files in place of git's own."""

    skipped: str = ""
    settings: str = ""  # a digest of those under which it was skipped
    tasks: tuple[PullRequestTask, ...] = ()
    base: dict[str, str] = {}
    mended: dict[str, str] = {}
    removed: tuple[str, ...] = ()  # from both
    setup: Setup = Setup()


class _Fault(NamedTuple):
    candidate: Candidate
    witnesses: Sequence[str]


def mine_commit(project: Project, commit: Commit, traces: Sequence[Trace]) -> Mined:
    try:
        change = Change(project, commit)
        if traces:
            return _with_regressions(project, commit, change, traces)
        if not (possible := candidates(change)):
            raise Skip(_why_no_candidate(change))
        stage, coverage = covered(project, commit, change)
        return _Family(stage, commit).with_injections(possible, coverage)
    except Skip as skip:
        return Mined(skipped=str(skip))
    except Unusable as error:
        return Mined(skipped=f"can't be run. {str(error).rstrip('.')}")


def _why_no_candidate(change: Change) -> str:
    if all(source_of(change.head.text(path)) for path in change.hunks):
        return "changes no statement of a function"
    return (
        f"has syntax that Python {OUR_PYTHON.name} can't read. If that syntax is newer, "
        "run `mine` on a newer Python"
    )


def _with_regressions(
    project: Project, commit: Commit, change: Change, traces: Sequence[Trace]
) -> Mined:
    """The commit as it was made. It has no sound sibling, since it may well have more bugs."""
    fixes = [Candidate("regression", "", trace.fix) for trace in traces]
    lines = [line for fix in fixes for line in fix.lines]
    overlap = len(lines) > len(set(lines))
    if overlap or len(fixes) > MOST_DEFECTS or not all(fix.edits for fix in fixes):
        raise Skip(_KNOWN_BUG)
    beside = [trace.witness.partition("\n")[0].removeprefix(BESIDE) for trace in traces]
    for stage in stages(project, commit, change, beside):
        as_made, fatal = run_suite(stage.workspace, None, stage.cases_seconds)
        if passing(as_made):
            dropped = fatal | {test.name for test in as_made.failures}
            return _Family(stage, commit).with_regressions(fixes, traces, dropped)
    raise Skip(_KNOWN_BUG)


class _Family:
    def __init__(self, stage: Stage, commit: Commit) -> None:
        self._stage, self._commit = stage, commit
        self._project, self._change = stage.project, stage.change

    def with_injections(self, possible: Sequence[Candidate], coverage: Coverage) -> Mined:
        change, rng = self._change, seeded(self._project.seed, self._commit.sha)
        trials = Trials(change, self._stage.workspace, coverage)
        siblings, more = rng.choice(_FAULTY_SIBLINGS), rng.choice(_MORE_DEFECTS[change.difficulty])
        found = list(islice(trials.caught(possible, rng), siblings + more))
        if not (groups := _grouped(found, siblings, rng)):
            raise Skip(_NO_DEFECT if trials.tries else "has no test that singles out its change")

        hidden = [test for group in groups for caught in group for test in caught.hidden]
        hidden += coverage.untried
        shortened = without_tests(change.head, hidden)
        base = change.base.with_texts(without_tests(change.base, former_selves(change, hidden)))
        mended = self._stage.workspace_of(change.head.with_texts(shortened), coverage.dropped)
        if not _passes(mended, shortened, {}):
            raise Skip("has tests that need those which would be hidden")
        faulty = [
            task
            for group in groups
            if (len(group) == 1 or _stay_hidden_together(mended, group))
            and (
                task := self._task(base, mended, [_Fault(c.candidate, c.witnesses) for c in group])
            )
        ]
        if not faulty:
            raise Skip("has no defect that its diff leads to and a witness proves")
        return self._mined(base, mended, [self._task(base, mended, []), *faulty])

    def with_regressions(
        self, fixes: Sequence[Candidate], traces: Sequence[Trace], dropped: Collection[str]
    ) -> Mined:
        change = self._change
        all_edits = [edit for trace in traces for edit in trace.fix]
        fixed = change.head.with_texts(edited(change.head, all_edits))
        mended = self._stage.workspace_of(fixed, dropped)
        # If its own tests ask for the behaviour, the change was meant, and was later taken back.
        if run_suite(mended)[0].failed:
            raise Skip(_KNOWN_BUG)
        faults = [
            _Fault(fix._replace(edits=_undone(fix.edits, all_edits, change.head)), [trace.witness])
            for fix, trace in zip(fixes, traces)
        ]
        if not (task := self._task(change.base, mended, faults)):
            raise Skip(_KNOWN_BUG)
        return self._mined(change.base, mended, [task])

    def _task(
        self, base: Tree, mended: Workspace, faults: Sequence[_Fault]
    ) -> PullRequestTask | None:
        edits = [edit for fault in faults for edit in fault.candidate.edits]
        head = mended.tree.with_texts(edited(mended.tree, edits))
        diff = tree_diff(base, head)
        changed, defects = changed_lines(diff), []
        for candidate, witnesses in faults:
            defect = placed(candidate, edits, head, mended.tree, changed)
            witness = defect and next((w for w in witnesses if _proves(mended, candidate, w)), None)
            if not (defect and witness):
                return None
            defects.append(defect.model_copy(update={"witness": witness}))
        project, commit, change = self._project, self._commit, self._change
        # Hidden things go into the id, so that no one can work out which id is the sound one.
        name = digest(project.seed, project.name, commit.sha, mended.tree.id, edits)
        return PullRequestTask(
            id=f"pr-{name[:12]}",
            env="pr",
            split="train",
            program=f"{project.name}@{commit.sha[:12]}",
            difficulty=change.difficulty,
            repo=project.name,
            commit=commit.sha,
            date=commit.date,
            number=commit.number,
            title=change.title,
            description=change.description,
            defects=tuple(sorted(defects, key=lambda defect: (defect.path, defect.lines))),
            files=tuple(base.differences(head)),
            diff=diff,
            base=base.id,
            mended=mended.tree.id,
            setup=object_id(mended.setup.model_dump_json().encode()),
            requirements=tuple(mended.requirements),
            python=mended.python,
            runner=mended.runner.name,
            needs=mended.runner.needs,
        )

    def _mined(self, base: Tree, mended: Workspace, tasks: list[PullRequestTask | None]) -> Mined:
        in_git = self._project.history.tree

        def rewritten(tree: Tree, sha: str) -> dict[str, str]:
            return {path: tree.text(path) for path in tree.differences(in_git(sha)) if path in tree}

        return Mined(
            tasks=tuple(filter(None, tasks)),
            base=rewritten(base, self._commit.parents[0]),
            mended=rewritten(mended.tree, self._commit.sha),
            removed=tuple(path for path in in_git(self._commit.sha) if path not in mended.tree),
            setup=mended.setup,
        )


def _grouped(found: list[Caught], siblings: int, rng: random.Random) -> list[list[Caught]]:
    """One defect for each sibling. Any others join one of them, if they are independent."""
    groups = [[caught] for caught in found[:siblings]]
    for extra in found[siblings:]:
        for group in sorted(rng.sample(groups, len(groups)), key=len, reverse=True):
            if all(_independent(extra, other) for other in group):
                group.append(extra)
                break
    return groups


def _independent(one: Caught, other: Caught) -> bool:
    return one.candidate.function is not other.candidate.function and not one.hidden & other.hidden


def _stay_hidden_together(mended: Workspace, group: list[Caught]) -> bool:
    overlay = overlay_of(mended, (edit for caught in group for edit in caught.candidate.edits))
    reaching = {path for caught in group for path in caught.test_files}
    return bool(overlay) and _passes(mended, reaching, overlay)


def _passes(mended: Workspace, paths: Collection[str], overlay: dict[str, bytes]) -> bool:
    files = [path for path in mended.test_files if path in paths]
    tests = Tests(files, each_cpu_seconds=TEST_CPU_SECONDS, most_failures=1)
    return not files or not mended.run_tests(tests, overlay).failed


def _proves(mended: Workspace, candidate: Candidate, witness: str) -> bool:
    """With time to spare, or on a slower machine a right reproducer would time out."""
    try:
        attempt = Attempt(mended, mended.tree, candidate.edits, witness, _PROOF_RUNS)
    except SyntaxError:
        return False
    (budget := Budget()).spend_on([attempt.proving()])
    half = CODE_LIMITS.cpu_seconds / 2
    if attempt.proof != Proof.PROVED or REVIEW_SECONDS - budget.seconds_left <= half:
        return attempt.proof == Proof.PROVED
    # The time may have gone on the faulty tree, whose defect can be a hang.
    return mended.run(replace(mended.code_run(witness, quiet=True), opening=None)).seconds <= half


def _undone(
    fix: Sequence[LineEdit], all_edits: Sequence[LineEdit], head: Tree
) -> tuple[LineEdit, ...]:
    """The edits that take one fix back out of the tree that has them all."""
    undoing = []
    for edit in fix:
        start = edit.start_after(all_edits)
        was = split_lines(head.text(edit.path))[edit.start : edit.end]
        undoing.append(LineEdit(edit.path, start, start + edit.size, "".join(was)))
    return tuple(undoing)
