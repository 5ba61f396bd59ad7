"""The pull requests of one commit: a sound one, and faulty ones that look just like it."""

from collections.abc import Sequence
from contextlib import suppress

from code_review_env.mining.changes import Change, Skip
from code_review_env.mining.facts import Trace, Tried
from code_review_env.mining.history import Commit, Unusable
from code_review_env.mining.planting import with_planted_defects
from code_review_env.mining.porting import overlap
from code_review_env.mining.project import Project
from code_review_env.mining.real_bugs import with_real_defects
from code_review_env.mining.recipes import Mined, mined_from
from code_review_env.tasks.pull_requests import MOST_DEFECTS


def try_commit(project: Project, commit: Commit, traces: Sequence[Trace]) -> Tried:
    try:
        return _tried(project, commit, traces).model_copy(update={"seed": project.seed})
    except Skip as skip:
        return Tried(skipped=str(skip))
    except Unusable as error:
        return Tried(skipped=f"can't be run. {str(error).rstrip('.')}")


def _tried(project: Project, commit: Commit, traces: Sequence[Trace]) -> Tried:
    fitting, are_all = _fitting(traces)

    def change(mends: Sequence[Trace]) -> Change:
        return Change(project, commit, [edit for trace in mends for edit in trace.fix])

    if not (proven := [trace for trace in fitting if trace.witness]):
        if not are_all:
            raise Skip("has a bug that a later commit fixed, and that can't be set apart")
        return with_planted_defects(project, commit, change(fitting))
    if fitting != proven:  # a fix that no test bears out may not suit this commit
        with suppress(Skip):
            tried = with_real_defects(project, commit, change(fitting), fitting)
            return tried.model_copy(update={"is_sound": are_all})
    tried = with_real_defects(project, commit, change(proven), proven)
    return tried.model_copy(update={"is_sound": are_all and fitting == proven})


def _fitting(traces: Sequence[Trace]) -> tuple[list[Trace], bool]:
    """Those whose fixes can be applied together, the proven first. And whether that is all."""
    fitting: list[Trace] = []
    are_all = True
    for trace in sorted(traces, key=lambda trace: not trace.witness):
        taken = [edit for other in fitting for edit in other.fix]
        # Two fixes may add the same import, and one may be another over again.
        edits = tuple(edit for edit in trace.fix if edit not in taken)
        if not trace.fix or overlap([*taken, *edits]):
            are_all = False
        elif edits:
            witness = trace.witness if len(fitting) < MOST_DEFECTS else ""
            fitting.append(trace.model_copy(update={"fix": edits, "witness": witness}))
    return fitting, are_all


def mine_commit(project: Project, commit: Commit, traces: Sequence[Trace]) -> Mined:
    return mined_from(project, commit, try_commit(project, commit, traces))
