"""Tries a fix as a `repair` task: its tests must fail before it, and its symptom can be told."""

from copy import copy
from itertools import islice

from code_review_env.authoring.generator.source import seeded
from code_review_env.mining import evidence
from code_review_env.mining.changes import Change, Skip
from code_review_env.mining.evidence import Claim
from code_review_env.mining.exams import Rehearsal
from code_review_env.mining.facts import Ground, Repaired
from code_review_env.mining.fix_tests import tests_of, witness_of
from code_review_env.mining.history import Commit, Unusable
from code_review_env.mining.porting import Mend
from code_review_env.mining.project import Project
from code_review_env.mining.selection import with_their_helpers
from code_review_env.mining.staging import Stage, stages
from code_review_env.mining.statements import MOST_EXAMPLES, statement_of
from code_review_env.mining.steadiness import lucky_tests
from code_review_env.mining.suites import TEST_CPU_SECONDS, passing, was_refused
from code_review_env.mining.tracing import MOST_FIX_LINES
from code_review_env.mining.witnesses import Definition, collected_as, definition_of, standing_alone
from code_review_env.repositories.off_limits import OffLimits
from code_review_env.sandbox.common.results import by_function, function_of
from code_review_env.sandbox.runners import Tests
from code_review_env.tasks.field_types import Difficulty

NO_FIX = "is none"  # which is not worth saying


def try_fix(project: Project, commit: Commit, is_traced: bool = False) -> Repaired:
    """`is_traced` says that it is known to mend a bug, whatever its message says."""
    try:
        change = Change(project, commit)
    except Skip:
        return Repaired(skipped=NO_FIX)
    try:
        difficulty = difficulty_of(_size_of_the_fix(change, is_traced))
        fact = _repaired(*_staged(project, commit, change), commit, change)
        return fact.model_copy(update={"difficulty": difficulty})
    except Skip as skip:
        return Repaired(skipped=str(skip))
    except Unusable as error:
        return Repaired(skipped=f"can't be run. {str(error).rstrip('.')}")


def difficulty_of(lines: int) -> Difficulty:
    """By the size of the real fix."""
    return "easy" if lines <= 3 else "medium" if lines <= 12 else "hard"


def _size_of_the_fix(change: Change, is_traced: bool) -> int:
    """Raises Skip if it is none, or can make no task."""
    claim = Claim.STATED if is_traced else evidence.claim_of(change)
    if claim == Claim.NONE or (claim < Claim.STATED and evidence.adds_to_the_api(change)):
        raise Skip(NO_FIX)
    if not any(tests_of(change)):
        raise Skip("has no test" if claim >= Claim.TICKET else NO_FIX)
    size = Mend(change).size
    if not 0 < size <= 2 * MOST_FIX_LINES or evidence.changes_only_words(change):
        raise Skip("is too large, or changes only wording")
    return size


def _staged(project: Project, commit: Commit, change: Change) -> tuple[Stage, Rehearsal]:
    """The first on which one of its own tests passes."""
    own = set(tests_of(change))
    for first in stages(project, commit, change, {test.path for test in own}):
        stage: Stage | None = first
        while stage:
            rehearsal = _rehearsal(stage, commit, change)
            result = by_function(rehearsal.after[0])
            is_refused = any(was_refused(t) and collected_as(t) in own for t in result.failures)
            plainly = stage.project.plainly() if is_refused else None
            if not plainly and any(definition_of(change.head, t) in own for t in passing(result)):
                return stage, rehearsal
            stage = Stage(plainly, stage.selection) if plainly else None
        if passing(result):
            break
    raise Skip("has no test of its own that passes here")


def _rehearsal(stage: Stage, commit: Commit, change: Change) -> Rehearsal:
    # As they were saved, or a file's line ends would tell that it is the one to edit.
    base, mended = stage.project.tree(commit.parents[0]), stage.project.tree(commit.sha)
    off_limits, changed, setup = OffLimits(change.layout), base.differences(mended), stage.setup
    fixed = [path for path in changed if path in change.hunks or path not in off_limits]
    files = [path for path in setup.test_files if path in mended]
    tests = Tests(
        files,
        stage.selection.chosen,
        setup.dropped,
        TEST_CPU_SECONDS,
        cases_seconds=stage.cases_seconds,
    )
    for_tests = {*changed}.difference(fixed)
    # A changed helper or data file may serve any test, and a base class those of other files.
    others = with_their_helpers(mended, files, {*files} - for_tests)
    is_narrow = for_tests <= {*files} - others
    return Rehearsal(stage.project, base, mended, fixed, tests, for_tests if is_narrow else files)


def _repaired(stage: Stage, rehearsal: Rehearsal, commit: Commit, change: Change) -> Repaired:
    project, after = stage.project, rehearsal.after[0]
    base, mended = rehearsal.base, rehearsal.mended
    errors = {test.error for test in rehearsal.before.failures}
    lacks_a_method = "AttributeError" in errors and evidence.adds_to_the_api(change)
    if "CollectError" in errors or lacks_a_method:
        raise Skip("has tests that need a name which it adds")
    functions = by_function(after)
    steady = {t.name for t in passing(functions)} - lucky_tests(rehearsal.with_the_fix, functions)
    wanted = {name for name in after.tests if function_of(name) in steady}
    exam, workspace = rehearsal.exam(wanted, seeded(project.seed, commit.sha))
    cases = (after.tests.get(name) for name in exam.fail_to_pass)
    tests = (definition_of(mended, t._replace(name=function_of(t.name))) for t in cases if t)
    witnesses = (_standing(change, test, rehearsal) for test in dict.fromkeys(tests) if test)
    # One more than can be shown, so that it is known whether one stays unshown.
    if not (shown := list(islice(filter(None, witnesses), MOST_EXAMPLES + 1))):
        raise Skip("has no test that can stand alone")
    # The agent is offered the tests that are known to pass, and to be quick.
    offered = copy(workspace)
    offered.setup = stage.setup
    return Repaired(
        seed=project.seed,
        ground=Ground.of(project.history, commit, base, offered),
        problem=statement_of(change, shown, rehearsal),
        exam=exam,
    )


def _standing(change: Change, test: Definition, rehearsal: Rehearsal) -> str | None:
    """Without its older checks, unless the new ones need what those did."""
    workspace = rehearsal.with_the_fix
    versions = dict.fromkeys((witness_of(change, test), standing_alone(change.head, test)))
    return next((c for c in versions if c and workspace.run_once(c, quiet=True).passed), None)
