"""Whether a reproducer fails every time with one defect, and passes every time without it."""

import random
import threading
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from cachetools import LRUCache, cached

from code_review_env.graders.disguise import Disguise
from code_review_env.graders.workspace import Workspace, bytecode_in
from code_review_env.sandbox.repository import Run
from code_review_env.tasks.edits import LineEdit, edited
from code_review_env.tasks.snapshots import Tree

# On each tree, give or take one. A reproducer that fails at random passes them all once in 256
# tries, and one that could count its runs, once in 182.
RUNS = 4


class Proof(StrEnum):
    PROVED = "Its reproducer fails with the defect, and passes once that is mended."
    PASSES_WITH_THE_DEFECT = "Its reproducer does not always fail with the defect."
    FAILS_WHEN_MENDED = "Its reproducer does not always pass once the defect is mended."


def prove(
    head: Workspace, mended: Tree, edits: Sequence[LineEdit], reproducer: str, runs: int = RUNS
) -> Proof:
    """Every run sees the files of head. Only the modules that it imports differ, in memory."""
    disguises = _disguises(head.tree, mended, tuple(edits))
    others = [path for path in mended.differences(head.tree) if path not in disguises]
    without_other_defects = {path: bytecode_in(mended, path) for path in others}
    run = replace(head.code_run(reproducer, quiet=True), traceable=False)
    # The edits are in the seed, so that the reproducer can't work the order out from its own text.
    rng = random.Random(ascii((reproducer, mended.id, edits)))

    def disagreement(run: Run) -> tuple[Proof, bool]:
        """Stops at the first. Also says whether the reproducer has passed on mended before that."""
        has_passed = False
        for faulty in _order(runs, rng):
            copies = {path: disguise.copy(faulty, rng) for path, disguise in disguises.items()}
            overlay = without_other_defects | {path: copy[0] for path, copy in copies.items()}
            patches = {path: copy[1] for path, copy in copies.items()}
            if head.run(replace(run, overlay=overlay, patches=patches)).passed == faulty:
                return (
                    Proof.PASSES_WITH_THE_DEFECT if faulty else Proof.FAILS_WHEN_MENDED,
                    has_passed,
                )
            has_passed |= not faulty
        return Proof.PROVED, has_passed

    if run.tests and runs > 1 and head.can_skip_pytest(reproducer):
        proof, has_passed = disagreement(replace(run, tests=replace(run.tests, direct=True)))
        # Failing from the first may mean that it needs pytest after all.
        if proof != Proof.FAILS_WHEN_MENDED or has_passed:
            return proof
    return disagreement(run)[0]


def _order(runs: int, rng: random.Random) -> list[bool]:
    """Whether each run has the defect."""
    while True:
        order = [rng.random() < 0.5 for _ in range(2 * runs)]
        if abs(sum(order) - runs) <= (runs > 1):
            return order


@cached(
    LRUCache(256),
    key=lambda head, mended, edits: (head.id, mended.id, edits),
    lock=threading.Lock(),
)
def _disguises(head: Tree, mended: Tree, edits: tuple[LineEdit, ...]) -> dict[str, Disguise]:
    return {
        path: Disguise(path, faulty, mended.text(path), bytecode_in(head, path))
        for path, faulty in edited(mended, edits).items()
    }
