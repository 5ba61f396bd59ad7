"""The pull requests of one commit: a sound one, and faulty ones that look just like it."""

from collections.abc import Sequence

from code_review_env.mining.candidates import Candidate
from code_review_env.mining.changes import Change, Skip
from code_review_env.mining.facts import Trace, Tried
from code_review_env.mining.history import Commit, Unusable
from code_review_env.mining.planting import with_planted_defects
from code_review_env.mining.project import Project
from code_review_env.mining.real_bugs import KNOWN_BUG, with_real_defects
from code_review_env.mining.recipes import Mined, mined_from
from code_review_env.tasks.pull_requests import MOST_DEFECTS


def try_commit(project: Project, commit: Commit, traces: Sequence[Trace]) -> Tried:
    try:
        lines = [line for t in traces for line in Candidate(t.origin, "", t.fix).lines]
        proven = sum(bool(trace.witness) for trace in traces)
        if len(lines) > len(set(lines)) or proven > MOST_DEFECTS or not all(t.fix for t in traces):
            raise Skip(KNOWN_BUG)
        change = Change(project, commit, [edit for trace in traces for edit in trace.fix])
        if proven:
            return with_real_defects(project, commit, change, traces)
        return with_planted_defects(project, commit, change)
    except Skip as skip:
        return Tried(skipped=str(skip))
    except Unusable as error:
        return Tried(skipped=f"can't be run. {str(error).rstrip('.')}")


def mine_commit(project: Project, commit: Commit, traces: Sequence[Trace]) -> Mined:
    return mined_from(project, commit, try_commit(project, commit, traces))
