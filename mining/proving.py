"""Turns the faults of one head into defects, each with its place and a witness that proves it."""

from collections.abc import Sequence
from typing import NamedTuple

from code_review_env.graders.budget import REVIEW_SECONDS, Budget
from code_review_env.graders.proof import Attempt, Proof
from code_review_env.mining.candidates import Candidate
from code_review_env.mining.places import placed
from code_review_env.mining.steadiness import is_steady
from code_review_env.repositories.edits import changed_lines, edited, tree_diff
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import CODE_LIMITS, Workspace
from code_review_env.tasks.pull_requests import Defect

_PROOF_RUNS = 1  # on each tree, beside those of the trials


class Fault(NamedTuple):
    candidate: Candidate  # whose edits turn mended into the faulty code
    witnesses: Sequence[str]


def proved(base: Tree, mended: Workspace, faults: Sequence[Fault]) -> tuple[Defect, ...]:
    """Empty unless the diff leads to each of them, and a witness proves it."""
    edits = [edit for fault in faults for edit in fault.candidate.edits]
    head = mended.tree.with_texts(edited(mended.tree, edits))
    changed, defects = changed_lines(tree_diff(base, head)), []
    for candidate, witnesses in faults:
        defect = placed(candidate, edits, head, mended.tree, changed)
        fit = (w for w in witnesses if _proves(mended, candidate, w) and is_steady(mended, w))
        witness = defect and next(fit, None)
        if not (defect and witness):
            return ()
        defects.append(defect.model_copy(update={"witness": witness}))
    return tuple(defects)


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
    return mended.run_once(witness, quiet=True).seconds <= half
