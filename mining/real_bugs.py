"""Tries a commit whose bugs were fixed later: as it was made, and with every known mend."""

from collections.abc import Sequence

from code_review_env.mining.candidates import Candidate
from code_review_env.mining.changes import Change, Skip
from code_review_env.mining.facts import Ground, Trace, Tried
from code_review_env.mining.history import Commit
from code_review_env.mining.project import Project
from code_review_env.mining.proving import Fault, proved
from code_review_env.mining.staging import Stage, stages
from code_review_env.mining.suites import passing, run_suite
from code_review_env.mining.trials import overlay_of
from code_review_env.repositories.edits import LineEdit, split_lines
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import BESIDE

KNOWN_BUG = "has a bug that a later commit fixed, and that can't be set apart"


def with_real_defects(
    project: Project, commit: Commit, change: Change, traces: Sequence[Trace]
) -> Tried:
    """`change` has all the fixes applied. Raises Skip and Unusable."""
    made, mends = Change(project, commit).head, [edit for trace in traces for edit in trace.fix]
    faults = [
        Fault(Candidate(trace.origin, "", _undone(trace.fix, mends, made)), [trace.witness])
        for trace in traces
        if trace.witness
    ]
    beside = [trace.witness.partition("\n")[0].removeprefix(BESIDE) for trace in traces]
    for stage in stages(project, commit, change, beside):
        if tried := _on_one_runtime(stage, commit, faults):
            return tried
    raise Skip(KNOWN_BUG)


def _on_one_runtime(stage: Stage, commit: Commit, faults: Sequence[Fault]) -> Tried | None:
    change = stage.change
    as_made = overlay_of(stage.workspace, (e for fault in faults for e in fault.candidate.edits))
    result, fatal = run_suite(stage.workspace, as_made, stage.cases_seconds)
    if not passing(result):
        return None
    mended = stage.workspace_of(change.head, fatal | {test.name for test in result.failures})
    # If its own tests ask for the behaviour, the change was meant, and was later taken back.
    if run_suite(mended)[0].failed or not (real := proved(change.base, mended, faults)):
        raise Skip(KNOWN_BUG)
    ground = Ground.of(stage.project.history, commit, change.base, mended)
    return Tried(ground=ground, difficulty=change.difficulty, real=real)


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
