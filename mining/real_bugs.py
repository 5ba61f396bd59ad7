"""Tries a commit whose bugs were fixed later: as it was made, and with every known mend."""

from collections.abc import Sequence

from code_review_env.mining.candidates import Candidate
from code_review_env.mining.changes import Change, Skip
from code_review_env.mining.facts import Ground, Trace, Tried
from code_review_env.mining.hiding import with_tests_hidden
from code_review_env.mining.history import Commit
from code_review_env.mining.project import Project
from code_review_env.mining.proving import Fault, proved
from code_review_env.mining.staging import Stage, stages
from code_review_env.mining.steadiness import unsteady_tests
from code_review_env.mining.suites import passing, run_suite
from code_review_env.mining.trials import overlay_of
from code_review_env.mining.witnesses import definition_of
from code_review_env.repositories.edits import undone
from code_review_env.repositories.workspace import BESIDE


def with_real_defects(
    project: Project, commit: Commit, change: Change, traces: Sequence[Trace]
) -> Tried:
    """`change` has all the fixes applied. Raises Skip and Unusable."""
    mends = [edit for trace in traces for edit in trace.fix]
    faults = [
        Fault(Candidate(trace.origin, "", undone(trace.fix, mends, change.made)), [trace.witness])
        for trace in traces
        if trace.witness
    ]
    beside = [trace.witness.partition("\n")[0].removeprefix(BESIDE) for trace in traces]
    for stage in stages(project, commit, change, beside):
        if tried := _on_one_runtime(stage, commit, faults):
            return tried
    raise Skip("has a real bug, but no test that passes here")


def _on_one_runtime(stage: Stage, commit: Commit, faults: Sequence[Fault]) -> Tried | None:
    change, workspace = stage.change, stage.workspace
    faulty = overlay_of(workspace, (edit for fault in faults for edit in fault.candidate.edits))
    as_made, fatal = run_suite(workspace, faulty, stage.cases_seconds)
    if not passing(as_made):
        return None
    once_mended, also_fatal = run_suite(workspace, None, stage.cases_seconds)
    unsteady = unsteady_tests(workspace, once_mended, stage.cases_seconds)
    failing = {test.name for test in as_made.failures} | fatal | also_fatal
    # If its own tests ask for the behaviour, the change was meant, and was later taken back.
    if any(test.name not in failing | unsteady for test in once_mended.failures):
        raise Skip("has tests that ask for what a later commit took back")
    telling = [test for test in passing(once_mended) if test.name in failing | unsteady]
    hidden = filter(None, (definition_of(change.head, test) for test in telling))
    base, head = with_tests_hidden(change, list(hidden))
    mended = stage.workspace_of(head, failing | unsteady)
    if (telling or failing) and any(run_suite(mended, code)[0].failed for code in ({}, faulty)):
        raise Skip("has tests that need those which would be hidden")
    if not (real := proved(base, mended, faults)):
        raise Skip("has a real bug that its diff doesn't lead to, or its fix's test doesn't prove")
    ground = Ground.of(stage.project.history, commit, base, mended)
    return Tried(ground=ground, difficulty=change.difficulty, real=real)
