"""Review tasks, as twins: two diffs from the same old code, of which one ends with a bug.

Both change the lines in question and carry the same harmless rewrites, so that only the meaning
of the new code tells them apart. A pair takes one of three forms:

- repair: the old code has a bug there, which one twin mends and the other mends wrongly;
- rewrite: the old code is right but written otherwise;
- addition: the function is new.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, product
from typing import Any

from code_review_env.authoring.generator.bugs import KINDS
from code_review_env.authoring.generator.programs import Variant, Variants
from code_review_env.authoring.generator.repairs import OFTEN_EXPOSED
from code_review_env.authoring.generator.rewrites import trivial_changes
from code_review_env.authoring.generator.source import Change, Edit, Function, Source
from code_review_env.authoring.generator.workbench import Bug, Distinct, Workbench, in_turn
from code_review_env.graders import Status
from code_review_env.graders.cases import Suite
from code_review_env.sandbox import Raised
from code_review_env.tasks import Case, ReviewTask
from code_review_env.tasks.diffs import FileChange, make_diff
from code_review_env.tasks.weaknesses import weaknesses
from code_review_env.tasks.words import DIFFICULTIES, Difficulty

PAIRS_PER_PROGRAM = 12
RARELY_EXPOSED = 0.04

_PAIRS_PER_TRIVIAL_DIFF = 9
_DRAWS = 10
_PHRASES = ("{wrong} instead of {right}", "{right} instead of {wrong}", "{wrong} should be {right}")


@dataclass(frozen=True)
class _Plan:
    old: Change
    sound: Change
    faulty: Change
    difficulty: Difficulty
    weakness: str
    cases: Sequence[Case]
    why_sound: str
    why_faulty: str
    repairs: bool = False
    terms: tuple[str, ...] = ()


def review_tasks(bench: Workbench) -> list[Sequence[ReviewTask]]:
    """Pairs of twins, and some trivial diffs, which stand alone."""
    if not bench.program.description:
        return []
    variants = bench.program.variants
    # A slip in code that guards something may be a weakness, whose severity no rule here knows.
    repairs, rewrites, additions = (
        _security_plans(bench, variants) if variants else _logic_plans(bench)
    )
    distinct = Distinct()
    forms = [_proven(bench, plans, distinct) for plans in (repairs, rewrites, additions)]
    # Half of the turns go to repairs, or the lesson would be to flag every change in behaviour.
    turns = in_turn([forms[0], forms[1], forms[0], islice(forms[2], PAIRS_PER_PROGRAM // 4)])
    pairs = list(islice(turns, PAIRS_PER_PROGRAM))
    count = int(len(pairs) / _PAIRS_PER_TRIVIAL_DIFF + bench.rng.random())
    trivial = (
        _trivial(bench, pair[0], distinct)
        for pair in bench.rng.sample(pairs, min(count, len(pairs)))
    )
    return [*pairs, *([task] for task in trivial if task)]


def _logic_plans(bench: Workbench) -> tuple[list[_Plan], ...]:
    source = bench.source
    repairs, rewrites, additions = [], [], []

    def plan(bug: Bug, old: Change, why_sound: str, mended: Bug | None = None) -> _Plan:
        level = (bug.exposure < OFTEN_EXPOSED) + (bug.exposure < RARELY_EXPOSED)
        cases = [*bug.exposed_by[:2], *(mended.exposed_by[:2] if mended else ())]
        weakness, why = KINDS[bug.kind].weakness, _explain(source, bug)
        terms = _terms(source, bug.change)
        return _Plan(
            old,
            (),
            bug.change,
            DIFFICULTIES[level],
            weakness,
            cases,
            why_sound,
            why,
            bool(mended),
            terms,
        )

    for bug in bench.bugs:
        if _keeps_its_lines(source, bug.change):
            others = [b for b in bench.bugs if b is not bug and bug.lines <= b.lines]
            if others:
                old = bench.rng.choice(others)
                repairs.append(
                    plan(bug, old.change, f"It mends a bug. {_explain(source, old)}", old)
                )
            if covering := [r for r in bench.rewrites if bug.lines <= source.lines_of(r)]:
                why = "It rewrites the code without changing what it does."
                rewrites.append(plan(bug, bench.rng.choice(covering), why))
        additions.append(
            plan(bug, _without_function(source, bug.change), "The new code does as described.")
        )
    for plans in (repairs, rewrites, additions):
        bench.rng.shuffle(plans)
    return repairs, rewrites, additions


def _security_plans(bench: Workbench, variants: Variants) -> tuple[list[_Plan], ...]:
    source = bench.source

    def change(variant: Variant) -> Change:
        starts = ((source.text.index(edit.old), edit) for edit in variant.edits)
        return tuple(Edit(start, start + len(edit.old), edit.new) for start, edit in starts)

    as_written = Variant(explanation="Untrusted input is handled as described.", edits=[])
    sounds, flaws = [as_written, *variants.sound], variants.flawed
    cases = [Case(run=variants.probe, expect="False", compare="truthy"), *bench.public]
    levels = islice(cycle(DIFFICULTIES), bench.rng.randrange(3), None)
    repairs, rewrites, additions = [], [], []

    def plan(old: Change, sound: Variant, flaw: Variant, mended: Variant | None = None) -> _Plan:
        why = f"It mends a weakness. {mended.explanation} Now: " if mended else ""
        texts = why + sound.explanation, flaw.explanation
        return _Plan(
            old,
            change(sound),
            change(flaw),
            next(levels),
            variants.weakness,
            cases,
            *texts,
            bool(mended),
        )

    for sound, flaw in product(sounds, flaws):
        repairs += [plan(change(old), sound, flaw, old) for old in flaws if old is not flaw]
        rewrites += [plan(change(old), sound, flaw) for old in sounds if old is not sound]
        additions.append(plan(_without_function(source, change(flaw) + change(sound)), sound, flaw))
    for plans in (repairs, rewrites, additions):
        bench.rng.shuffle(plans)
    return repairs, rewrites, additions


def _proven(
    bench: Workbench, plans: list[_Plan], distinct: Distinct
) -> Iterator[tuple[ReviewTask, ReviewTask]]:
    for plan in plans:
        for _ in range(_DRAWS):
            codes = _with_rewrites(bench, plan)
            if codes and distinct.admit(*codes[1:]):
                if _labels_hold(bench, plan, *codes):
                    yield _pair(bench, plan, *codes)
                break


def _with_rewrites(bench: Workbench, plan: _Plan) -> tuple[str, str, str] | None:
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


def _labels_hold(bench: Workbench, plan: _Plan, old: str, sound: str, faulty: str) -> bool:
    def fails(code: str) -> bool:
        """And not for a name that a rewrite has taken away."""
        verdict, _ = Suite(plan.cases).run(code)
        errors = (r.outcome.classes for r in verdict.public if isinstance(r.outcome, Raised))
        return verdict.status == Status.FAILED and not any("NameError" in e for e in errors)

    passes = Suite(plan.cases).run(sound)[0].status == Status.PASSED
    is_sound = passes and bench.oracle.exposing(sound) == []
    return is_sound and fails(faulty) and (not plan.repairs or fails(old))


def _pair(
    bench: Workbench, plan: _Plan, old: str, sound: str, faulty: str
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


def _keeps_its_lines(source: Source, change: Change) -> bool:
    return all(source.text.count("\n", e.start, e.end) == e.text.count("\n") for e in change)


def _without_function(source: Source, change: Change) -> Change:
    """Removes the function that holds the change, or the whole file if other code needs it."""
    lines = source.lines_of(change)
    for node in ast.walk(source.tree):
        if isinstance(node, Function) and lines <= set(
            range(node.lineno, (node.end_lineno or 0) + 1)
        ):
            is_needed = (
                len(re.findall(rf"\b{node.name}\b", source.text)) > 1 or node.name[:2] == "__"
            )
            start, end, _ = source.replace_lines(node)
            if not is_needed and start:
                return (Edit(len(source.text[:start].rstrip()) + 1, end, ""),)
    return (Edit(0, len(source.text), ""),)


def _explain(source: Source, bug: Bug) -> str:
    right = source.lines[min(bug.lines) - 1 : max(bug.lines)]
    grown = sum(e.text.count("\n") - source.text.count("\n", e.start, e.end) for e in bug.change)
    wrong = source.spliced(bug.change).split("\n")[min(bug.lines) - 1 : max(bug.lines) + grown]
    was, should_be = (" ".join(line.strip() for line in lines) for lines in (wrong, right))
    detail = (
        f"`{was}` should be `{should_be}`." if was and was != should_be else f"See `{should_be}`."
    )
    return f"{KINDS[bug.kind].summary} {detail}"


def _terms(source: Source, change: Change) -> tuple[str, ...]:
    """Where one word stands for another, a comment may name the bug by naming both."""
    right, wrong = (
        set(re.findall(r"\w+", t))
        for t in (source.text[change[0].start : change[0].end], change[0].text)
    )
    if len(change) > 1 or len(right - wrong) != 1 or len(wrong - right) != 1:
        return ()
    return tuple(p.format(right=min(right - wrong), wrong=min(wrong - right)) for p in _PHRASES)
