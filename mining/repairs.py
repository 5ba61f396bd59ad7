"""Tries a fix as a `repair` task: its tests must fail before it, and its symptom can be told."""

from copy import copy

from code_review_env.authoring.generator.source import seeded
from code_review_env.graders.repair import function_of
from code_review_env.mining import evidence
from code_review_env.mining.changes import Change, Skip
from code_review_env.mining.evidence import Claim
from code_review_env.mining.exams import Rehearsal
from code_review_env.mining.facts import Ground, Repaired
from code_review_env.mining.fix_tests import tests_of, witness_of
from code_review_env.mining.history import Commit, Unusable
from code_review_env.mining.porting import Mend
from code_review_env.mining.project import Project
from code_review_env.mining.staging import Stage, stages
from code_review_env.mining.statements import statement_of
from code_review_env.mining.steadiness import unsteady_tests
from code_review_env.mining.suites import passing, run_suite, was_refused
from code_review_env.mining.tracing import MOST_FIX_LINES
from code_review_env.mining.witnesses import collected_as, definition_of
from code_review_env.repositories.off_limits import OffLimits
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
        fact = _repaired(_staged(project, commit, change), commit, change)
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


def _staged(project: Project, commit: Commit, change: Change) -> tuple[Stage, set[str]]:
    """The first on which one of its own tests passes, with all that steadily do."""
    own = set(tests_of(change))
    for first in stages(project, commit, change, {test.path for test in own}):
        stage: Stage | None = first
        while stage:
            result = run_suite(stage.workspace, None, stage.cases_seconds)[0]
            is_refused = any(was_refused(t) and collected_as(t) in own for t in result.failures)
            plainly = stage.project.plainly() if is_refused else None
            if not plainly and any(definition_of(change.head, t) in own for t in passing(result)):
                unsteady = unsteady_tests(stage.workspace, result, stage.cases_seconds)
                return stage, {test.name for test in passing(result)} - unsteady
            stage = Stage(plainly, stage.selection) if plainly else None
        if passing(result):
            break
    raise Skip("has no test of its own that passes here")


def _repaired(staged: tuple[Stage, set[str]], commit: Commit, change: Change) -> Repaired:
    (stage, steady), project = staged, staged[0].project
    # As they were saved, or a file's line ends would tell that it is the one to edit.
    base, mended = project.tree(commit.parents[0]), project.tree(commit.sha)
    off_limits = OffLimits(change.layout)
    fixed = [p for p in base.differences(mended) if p in change.hunks or p not in off_limits]
    rehearsal = Rehearsal(project, base, mended, fixed, steady)
    errors = {test.error for test in rehearsal.before.failures}
    lacks_a_method = "AttributeError" in errors and evidence.adds_to_the_api(change)
    if "CollectError" in errors or lacks_a_method:
        raise Skip("has tests that need a name which it adds")
    exam, workspace = rehearsal.exam(rehearsal.after[0].tests, seeded(project.seed, commit.sha))
    cases = (rehearsal.after[0].tests.get(name) for name in exam.fail_to_pass)
    tests = (definition_of(mended, t._replace(name=function_of(t.name))) for t in cases if t)
    witnesses = (witness_of(change, test) for test in dict.fromkeys(tests) if test)
    if not (shown := list(filter(None, witnesses))):
        raise Skip("has no test that can stand alone")
    # The agent is offered the tests that are known to pass, and to be quick.
    offered = copy(workspace)
    offered.setup = stage.workspace.setup
    return Repaired(
        seed=project.seed,
        ground=Ground.of(project.history, commit, base, offered),
        problem=statement_of(change, shown, rehearsal),
        exam=exam,
    )
