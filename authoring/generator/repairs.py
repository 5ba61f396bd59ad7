"""Fix tasks: a program with one to three proven bugs."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from code_review_env.authoring.generator.oracle import TIME_LIMIT
from code_review_env.authoring.generator.workbench import Bug, Distinct, Workbench, in_turn
from code_review_env.graders import Status
from code_review_env.graders.cases import Suite
from code_review_env.tasks import FixTask
from code_review_env.tasks.field_types import DIFFICULTIES, Difficulty

PER_PROGRAM = 18
OFTEN_EXPOSED = 0.10
FAR_APART_LINES = 8

_COMBINATIONS_TRIED = 60


def difficulty(bugs: Sequence[Bug]) -> Difficulty:
    if len(bugs) == 1:
        return "easy" if bugs[0].exposure >= OFTEN_EXPOSED else "medium"
    apart = max(min(bug.lines) for bug in bugs) - min(min(bug.lines) for bug in bugs)
    return "hard" if len(bugs) > 2 or apart >= FAR_APART_LINES else "medium"


def fix_tasks(bench: Workbench) -> list[FixTask]:
    pairs = list(combinations(bench.bugs, 2))
    several = bench.rng.sample(pairs, min(len(pairs), _COMBINATIONS_TRIED))
    candidates: list[Sequence[Bug]] = [(bug,) for bug in bench.bugs]
    for number, pair in enumerate(several):
        bugs = (*pair, bench.rng.choice(bench.bugs)) if number % 4 == 0 else pair
        if not any(a.lines & b.lines for a, b in combinations(bugs, 2)):
            candidates.append(bugs)
    distinct = Distinct()
    levels = ([bugs for bugs in candidates if difficulty(bugs) == d] for d in DIFFICULTIES)
    each = PER_PROGRAM // len(DIFFICULTIES)
    return list(in_turn(islice(_proven(bench, level, distinct), each) for level in levels))


def _proven(bench: Workbench, sets: list[Sequence[Bug]], distinct: Distinct) -> Iterator[FixTask]:
    program = bench.program
    for bugs in sets:
        broken, cases = bench.source.apply(*(bug.change for bug in bugs)), bench.cases_for(bugs)
        # With no description, only a public case can show what is right.
        knowable = program.description or all(set(b.exposed_by) & set(bench.public) for b in bugs)
        if not (broken and cases and knowable):
            continue
        if len(bugs) > 1 and not bench.oracle.exposing(broken):
            continue
        # The hidden cases alone must catch it, or a table of the public answers would pass.
        hidden = Suite([case for case in cases if case.hidden], time_limit=TIME_LIMIT)
        if hidden.run(broken)[0].status == Status.FAILED and distinct.admit(broken):
            yield FixTask(
                id="unnamed",
                env="fix",
                difficulty=difficulty(bugs),
                description=program.description or f"`{program.target}` must do as the tests show.",
                broken_code=broken,
                solution=program.code,
                cases=cases,
                time_limit=TIME_LIMIT,
                bugs=tuple(bug.kind for bug in bugs),
            )
