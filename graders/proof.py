"""Whether a reproducer fails every time with one defect, and passes every time without it."""

import random
import threading
from collections.abc import Generator, Sequence
from dataclasses import replace
from enum import StrEnum

from cachetools import LRUCache, cached

from code_review_env.graders.budget import REVIEW_SECONDS, Budget, Errand
from code_review_env.graders.disguise import Disguise
from code_review_env.graders.third_tree import SHIFTS, distorted
from code_review_env.repositories.edits import LineEdit, edited
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace, bytecode, bytecode_in
from code_review_env.sandbox.runners import Interpreter, Result, Run

# On each tree, give or take one. A reproducer that fails at random passes them all once in 256
# tries, and one that could count its runs, once in 182.
RUNS = 4

_Copies = dict[str, tuple[bytes, bytes]]  # by path: a marshalled module, and it as a patch of head


class Proof(StrEnum):
    PROVED = "Its reproducer fails with the defect, and passes once that is mended."
    PASSES_WITH_THE_DEFECT = "Its reproducer does not always fail with the defect."
    FAILS_WHEN_MENDED = "Its reproducer does not always pass once the defect is mended."
    OUT_OF_TIME = (
        f"Its reproducer was too slow: a review's reproducers share {REVIEW_SECONDS:g} s, the "
        f"quickest go first, and a proof takes {2 * RUNS} runs."
    )


class Attempt:
    """One reproducer against one defect.

    Every run sees the files of head. Only the modules that it imports differ, in memory.
    """

    def __init__(
        self,
        head: Workspace,
        mended: Tree,
        edits: Sequence[LineEdit],
        reproducer: str,
        runs: int = RUNS,
    ) -> None:
        self.proof = Proof.OUT_OF_TIME
        self.is_loose = False  # it proves, but passes on the third tree too
        self._head, self._runs, self._defect = (
            head,
            runs,
            (head.tree, mended, tuple(edits), head.interpreter),
        )
        self._disguises = _disguises(*self._defect)
        others = [path for path in mended.differences(head.tree) if path not in self._disguises]
        self._without_other_defects = {
            path: bytecode_in(mended, path, head.interpreter) for path in others
        }
        self._run = replace(head.code_run(reproducer, quiet=True), traceable=False)
        self._may_skip_pytest = runs > 1 and head.can_skip_pytest(reproducer)
        # With the edits, so that the reproducer can't work the order out from its own text.
        self._rng = random.Random(ascii((reproducer, mended.id, edits)))

    def proving(self) -> Errand:
        if (tests := self._run.tests) and self._may_skip_pytest:
            direct = replace(self._run, tests=replace(tests, direct=True))
            proof, has_passed = yield from self._disagreement(direct)
            # Failing from the first may mean that it needs pytest after all.
            if proof != Proof.FAILS_WHEN_MENDED or has_passed:
                self.proof, self._run = proof, direct
                return
        self.proof, _ = yield from self._disagreement(self._run)

    def trying_the_third_tree(self) -> Errand:
        if self.proof != Proof.PROVED:
            return
        for shift in SHIFTS:
            copies = _third_tree(*self._defect, shift)
            if not (copies and (yield self._head, self._with(self._run, copies)).passed):
                return
        self.is_loose = True

    def _disagreement(
        self, run: Run
    ) -> Generator[tuple[Workspace, Run], Result, tuple[Proof, bool]]:
        """Stops at the first. Also says whether the reproducer has passed on mended before that."""
        has_passed = False
        for faulty in _order(self._runs, self._rng):
            copies = {path: one.copy(faulty, self._rng) for path, one in self._disguises.items()}
            result = yield self._head, self._with(run, copies)
            if faulty and not result.failed:
                return Proof.PASSES_WITH_THE_DEFECT, has_passed
            if not faulty and not result.passed:
                return Proof.FAILS_WHEN_MENDED, has_passed
            has_passed |= not faulty
        return Proof.PROVED, has_passed

    def _with(self, run: Run, copies: _Copies) -> Run:
        overlay = self._without_other_defects | {path: copy[0] for path, copy in copies.items()}
        patches = {path: copy[1] for path, copy in copies.items()}
        return replace(run, overlay=overlay, patches=patches)


def prove(
    head: Workspace, mended: Tree, edits: Sequence[LineEdit], reproducer: str, runs: int = RUNS
) -> Proof:
    """As in a review with no other finding."""
    attempt = Attempt(head, mended, edits, reproducer, runs)
    Budget().spend_on([attempt.proving()])
    return attempt.proof


def _order(runs: int, rng: random.Random) -> list[bool]:
    """Whether each run has the defect."""
    while True:
        order = [rng.random() < 0.5 for _ in range(2 * runs)]
        if abs(sum(order) - runs) <= (runs > 1):
            return order


def _key(head: Tree, mended: Tree, *rest: object) -> tuple[object, ...]:
    return head.id, mended.id, *rest


@cached(LRUCache(256), key=_key, lock=threading.Lock())
def _disguises(
    head: Tree, mended: Tree, edits: tuple[LineEdit, ...], python: Interpreter
) -> dict[str, Disguise]:
    return {
        path: Disguise(path, faulty, mended.text(path), bytecode_in(head, path, python), python)
        for path, faulty in edited(mended, edits).items()
    }


@cached(LRUCache(256), key=_key, lock=threading.Lock())
def _third_tree(
    head: Tree, mended: Tree, edits: tuple[LineEdit, ...], python: Interpreter, shift: int
) -> _Copies:
    """Empty if it would be no different from the faulty tree."""
    texts = edited(mended, edits)
    modules = {path: distorted(text, mended.text(path), shift) for path, text in texts.items()}
    if not any(modules.values()):
        return {}
    compiled = {
        path: python.compile(module, path)
        if module
        else bytecode(path, texts[path].encode(), python)
        for path, module in modules.items()
    }
    return {
        p: (code, python.patch_between(bytecode_in(head, p, python), code))
        for p, code in compiled.items()
    }
