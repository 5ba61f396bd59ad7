"""Review tasks, as twins: two diffs from the same old code, of which one ends with a bug.

Both change the lines in question and carry the same harmless rewrites, so that only the meaning
of the new code tells them apart.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from code_review_env.authoring.generator.plans import Plan, logic_plans, security_plans
from code_review_env.authoring.generator.rewrites import trivial_changes
from code_review_env.authoring.generator.source import Edit, Source
from code_review_env.authoring.generator.workbench import Distinct, Workbench, in_turn
from code_review_env.graders import Status
from code_review_env.graders.cases import Suite
from code_review_env.repositories.diffs import FileChange, make_diff
from code_review_env.sandbox import Raised
from code_review_env.tasks import ReviewTask
from code_review_env.tasks.field_types import DIFFICULTIES
from code_review_env.tasks.weaknesses import weaknesses

PAIRS_PER_PROGRAM = 12


_PAIRS_PER_TRIVIAL_DIFF = 12
_DRAWS = 10


def review_tasks(bench: Workbench) -> list[Sequence[ReviewTask]]:
    """Pairs of twins, and some trivial diffs, which stand alone."""
    if not bench.program.description:
        return []
    variants = bench.program.variants
    # A slip in code that guards something may be a weakness, whose severity no rule here knows.
    plans = security_plans(bench, variants) if variants else logic_plans(bench)
    distinct = Distinct()
    repairs, rewrites, additions = (_proven(bench, form, distinct) for form in plans)
    # Without many repairs, the lesson would be to flag every change in behaviour.
    additions = islice(additions, PAIRS_PER_PROGRAM * 2 // 5 + 1)
    turns = in_turn([repairs, additions, repairs, additions, rewrites])
    pairs = list(islice(turns, PAIRS_PER_PROGRAM))
    count = int(len(pairs) / _PAIRS_PER_TRIVIAL_DIFF + bench.rng.random())
    trivial = (_trivial(bench, pair[0], distinct) for pair in bench.rng.sample(pairs, count))
    return [*pairs, *([task] for task in trivial if task)]


def _proven(
    bench: Workbench, plans: list[Plan], distinct: Distinct
) -> Iterator[tuple[ReviewTask, ReviewTask]]:
    for plan in plans:
        for _ in range(_DRAWS):
            codes = _with_rewrites(bench, plan)
            if codes and distinct.admit(*codes[1:]):
                if _labels_hold(bench, plan, *codes):
                    yield _pair(bench, plan, *codes)
                break


def _with_rewrites(bench: Workbench, plan: Plan) -> tuple[str, str, str] | None:
    """The old, the sound and the faulty code, with one, two or three rewrites by difficulty."""
    source, count = bench.source, DIFFICULTIES.index(plan.difficulty) + 1
    busy = source.lines_of(plan.sound + plan.faulty)
    free = [rewrite for rewrite in bench.rewrites if not busy & source.lines_of(rewrite)]
    mixed = bench.rng.sample(free, min(count, len(free)))
    # Each is made or undone, and one more may stand in old and new alike, so that no style of
    # writing marks the place.
    made, undone = mixed[: (split := bench.rng.randint(0, len(mixed)))], mixed[split:]
    settled = bench.rng.sample(free, min(bench.rng.randrange(2), len(free)))
    whole_file = plan.old == (Edit(0, len(source.text), ""),)
    old = "" if whole_file else source.apply(plan.old, *undone, *settled)
    sound, faulty = (source.apply(c, *made, *settled) for c in (plan.sound, plan.faulty))
    if old is None or not sound or not faulty or old in (sound, faulty):
        return None
    return old, sound, faulty


def _labels_hold(bench: Workbench, plan: Plan, old: str, sound: str, faulty: str) -> bool:
    def fails(code: str) -> bool:
        """And not for a name that a rewrite has taken away."""
        verdict, _ = Suite(plan.cases).run(code)
        errors = (r.outcome.classes for r in verdict.public if isinstance(r.outcome, Raised))
        return verdict.status == Status.FAILED and not any("NameError" in e for e in errors)

    passes = Suite(plan.cases).run(sound)[0].status == Status.PASSED
    is_sound = passes and bench.oracle.exposing(sound) == []
    return is_sound and fails(faulty) and (not plan.repairs or fails(old))


def _pair(
    bench: Workbench, plan: Plan, old: str, sound: str, faulty: str
) -> tuple[ReviewTask, ReviewTask]:
    shared: dict[str, Any] = {
        "difficulty": plan.difficulty,
        "weakness": plan.weakness,
        "cases": tuple(dict.fromkeys(plan.cases)),
    }
    severity = weaknesses()[plan.weakness].severity
    return (
        _task(
            bench,
            old,
            sound,
            label="safe",
            explanation=plan.why_sound,
            repairs=plan.repairs,
            **shared,
        ),
        _task(
            bench,
            old,
            faulty,
            label="bug",
            explanation=plan.why_faulty,
            severity=severity,
            terms=plan.terms,
            **shared,
        ),
    )


def _trivial(bench: Workbench, like: ReviewTask, distinct: Distinct) -> ReviewTask | None:
    rng = bench.rng
    for _ in range(_DRAWS):
        base = bench.source.apply(*rng.sample(bench.rewrites, min(2, len(bench.rewrites))))
        source = Source(base or bench.source.text)
        changes = list(source.find(trivial_changes, [source.tree]))
        changed = source.apply(*rng.sample(changes, min(rng.randint(2, 6), len(changes))))
        old, new = rng.sample([source.text, changed or source.text], 2)
        if old != new and distinct.admit(new) and bench.oracle.exposing(new) == []:
            why = "It changes only imports, comments or whitespace."
            return _task(
                bench,
                old,
                new,
                label="trivial",
                explanation=why,
                difficulty=like.difficulty,
                cases=bench.public,
            )
    return None


def _task(bench: Workbench, old: str, new: str, **fields: Any) -> ReviewTask:
    diff = make_diff(FileChange(bench.program.file_name, old, new))
    return ReviewTask(
        id="unnamed", env="review", description=bench.program.description, diff=diff, **fields
    )
