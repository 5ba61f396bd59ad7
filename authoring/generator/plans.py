"""What a pair of review twins could be about. A pair takes one of three forms:

- repair: the old code has a bug, which one twin mends and the other mends wrongly;
- rewrite: the old code is right, but written otherwise;
- addition: the function is new.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice, product
from typing import NamedTuple

from code_review_env.authoring.generator.bugs import KINDS
from code_review_env.authoring.generator.programs import Variant, Variants
from code_review_env.authoring.generator.repairs import OFTEN_EXPOSED
from code_review_env.authoring.generator.source import Change, Edit, Function, Source
from code_review_env.authoring.generator.workbench import Bug, Workbench
from code_review_env.tasks import Case
from code_review_env.tasks.field_types import DIFFICULTIES, Difficulty

_PHRASES = ("{wrong} instead of {right}", "{right} instead of {wrong}", "{wrong} should be {right}")


@dataclass(frozen=True)
class Plan:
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


class Plans(NamedTuple):
    repairs: list[Plan]
    rewrites: list[Plan]
    additions: list[Plan]


def logic_plans(bench: Workbench) -> Plans:
    source, rng = bench.source, bench.rng
    plans = Plans([], [], [])

    def plan(bug: Bug, old: Change, why_sound: str, mended: Bug | None = None) -> Plan:
        return Plan(
            old=old,
            sound=(),
            faulty=bug.change,
            difficulty="hard" if bug.exposure < OFTEN_EXPOSED else rng.choice(DIFFICULTIES[:2]),
            weakness=KINDS[bug.kind].weakness,
            cases=[*bug.exposed_by[:2], *(mended.exposed_by[:2] if mended else ())],
            why_sound=why_sound,
            why_faulty=_explain(source, bug),
            repairs=bool(mended),
            terms=_terms(source, bug.change),
        )

    # The bugs come with their kinds in turn, so the first few of each form are varied.
    for bug in _both_ways_alike(bench.bugs):
        if KINDS[bug.kind].symmetric:
            if others := [b for b in bench.bugs if b is not bug and bug.lines <= b.lines]:
                old = rng.choice(others)
                why = f"It mends a bug. {_explain(source, old)}"
                plans.repairs.append(plan(bug, old.change, why, old))
            if covering := [r for r in bench.rewrites if bug.lines <= source.lines_of(r)]:
                why = "It rewrites the code without changing what it does."
                plans.rewrites.append(plan(bug, rng.choice(covering), why))
        why = "The new code does as described."
        plans.additions.append(plan(bug, _without_function(source, bug.change), why))
    rng.shuffle(plans.rewrites)
    return plans


def _both_ways_alike(bugs: Sequence[Bug]) -> list[Bug]:
    """Keeps as many swaps of an operator in one direction as in the other.

    Right code says `<` far more often than `<=`, so with every swap kept, `<=` would mark a bug.
    """
    surplus = []
    for kind in ("and_for_or", "boundary"):
        swaps = [bug for bug in bugs if bug.kind == kind]
        longer = [b for b in swaps if any(len(e.text) > e.end - e.start for e in b.change)]
        shorter = [bug for bug in swaps if bug not in longer]
        surplus += longer[len(shorter) :] + shorter[len(longer) :]
    return [bug for bug in bugs if bug not in surplus]


def security_plans(bench: Workbench, variants: Variants) -> Plans:
    source = bench.source

    def change(variant: Variant) -> Change:
        starts = ((source.text.index(edit.old), edit) for edit in variant.edits)
        return tuple(Edit(start, start + len(edit.old), edit.new) for start, edit in starts)

    as_written = Variant(explanation="Untrusted input is handled as described.", edits=[])
    sounds, flaws = [as_written, *variants.sound], variants.flawed
    cases = [Case(run=variants.probe, expect="False", compare="truthy"), *bench.public]
    levels = islice(cycle(DIFFICULTIES), bench.rng.randrange(3), None)
    repairs, rewrites, additions = [], [], []

    def plan(old: Change, sound: Variant, flaw: Variant, mended: Variant | None = None) -> Plan:
        why = f"It mends a weakness. {mended.explanation} Now: " if mended else ""
        return Plan(
            old=old,
            sound=change(sound),
            faulty=change(flaw),
            difficulty=next(levels),
            weakness=variants.weakness,
            cases=cases,
            why_sound=why + sound.explanation,
            why_faulty=flaw.explanation,
            repairs=bool(mended),
        )

    for sound, flaw in product(sounds, flaws):
        repairs += [plan(change(old), sound, flaw, old) for old in flaws if old is not flaw]
        rewrites += [plan(change(old), sound, flaw) for old in sounds if old is not sound]
        additions.append(plan(_without_function(source, change(flaw) + change(sound)), sound, flaw))
    for plans in (repairs, rewrites, additions):
        bench.rng.shuffle(plans)
    return Plans(repairs, rewrites, additions)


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
