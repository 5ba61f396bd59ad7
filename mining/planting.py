"""Plants defects in a commit, for faulty pull requests that look just like the sound one."""

import random
from itertools import islice

from code_review_env.authoring.generator.source import seeded
from code_review_env.mining.candidates import candidates
from code_review_env.mining.changes import Change, Skip, source_of
from code_review_env.mining.facts import Ground, Tried
from code_review_env.mining.hiding import with_tests_hidden
from code_review_env.mining.history import Commit
from code_review_env.mining.project import Project
from code_review_env.mining.proving import Fault, proved
from code_review_env.mining.staging import covered
from code_review_env.mining.suites import TEST_CPU_SECONDS
from code_review_env.mining.trials import Caught, Trials, overlay_of
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import OUR_PYTHON, Tests

_FAULTY_SIBLINGS = (2, 2, 2, 3, 3)  # some commits give fewer
_MORE_DEFECTS = {"easy": (0,), "medium": (0, 0, 1), "hard": (1, 2)}  # in one of them
_NO_DEFECT = "has no place to plant a defect that a reviewer could find, and few tests catch"


def with_planted_defects(project: Project, commit: Commit, change: Change) -> Tried:
    """Raises Skip and Unusable."""
    if not (possible := candidates(change)) or not any(change.statements):
        raise Skip(_why_no_candidate(change))
    stage, coverage = covered(project, commit, change)
    change, rng = stage.change, seeded(project.seed, commit.sha)
    trials = Trials(change, stage.workspace, coverage)
    siblings, more = rng.choice(_FAULTY_SIBLINGS), rng.choice(_MORE_DEFECTS[change.difficulty])
    found = list(islice(trials.caught(possible, rng), siblings + more))
    if not (groups := _grouped(found, siblings, rng)):
        raise Skip(_NO_DEFECT if trials.tries else "has no test that singles out its change")

    hidden = [test for group in groups for caught in group for test in caught.hidden]
    base, head = with_tests_hidden(change, [*hidden, *coverage.untried])
    mended = stage.workspace_of(head, coverage.dropped)
    if not _is_green(mended, []):
        raise Skip("has tests that need those which would be hidden")
    planted = tuple(
        defects
        for group in groups
        if _is_green(mended, group)
        and (defects := proved(base, mended, [Fault(c.candidate, c.witnesses) for c in group]))
    )
    if not planted:
        raise Skip("has no defect that its diff leads to and a witness proves")
    ground = Ground.of(project.history, commit, base, mended)
    return Tried(ground=ground, difficulty=change.difficulty, planted=planted)


def _why_no_candidate(change: Change) -> str:
    if all(source_of(change.head.text(path)) for path in change.hunks):
        return "changes no statement of a function"
    return (
        f"has syntax that Python {OUR_PYTHON.name} can't read. If that syntax is newer, "
        "run `mine` on a newer Python"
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


def _is_green(mended: Workspace, group: list[Caught]) -> bool:
    """Every visible test is run, since one may lean on what another leaves behind."""
    overlay = overlay_of(mended, (edit for caught in group for edit in caught.candidate.edits))
    if group and not overlay:
        return False
    tests = Tests(files := mended.test_files, each_cpu_seconds=TEST_CPU_SECONDS, most_failures=1)
    return not files or not mended.run_tests(tests, overlay, among=files).failed
