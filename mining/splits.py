"""Which split a new commit gets. A task that has one never moves."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from code_review_env.repositories.layout import Layout
from code_review_env.tasks.field_types import Split

LEAST_REPOSITORIES_TO_SPLIT_BY = 5
SHARES: dict[Split, float] = {"test": 0.2, "validation": 0.1, "train": 0.7}

_PRINTS, _LEAST_SHARED_PRINTS = 32, 3
_LEAST_TELLING_BYTES = 200  # a smaller file may be the same in any two projects


class Plan(BaseModel, frozen=True):
    """What a pack keeps of a repository, so that it can grow. A place is a commit's number."""

    format: Literal[1] = 1
    root: str = ""  # its first commit, which its forks share
    prints: tuple[str, ...] = ()  # ids of some source files, which a copy with no history shares
    split: Split | None = None  # of all of it. With none, its commits are split by their place.
    test_from: int = 0
    validation_from: int = 0
    vetted: tuple[str, ...] = ()  # commits whose tasks `vet` changed, and that `mine` leaves alone

    def split_at(self, number: int) -> Split:
        if self.split or number >= self.test_from:
            return self.split or "test"
        return "validation" if number >= self.validation_from else "train"

    def is_kin_of(self, other: "Plan") -> bool:
        shared = len({*self.prints} & {*other.prints})
        least = max(_LEAST_SHARED_PRINTS, min(len(self.prints), len(other.prints)) / 2)
        return bool(self.root and self.root == other.root) or shared >= least


def prints_of(layout: Layout) -> tuple[str, ...]:
    tree = layout.tree
    sources = sorted(filter(layout.is_source, tree), key=tree.ids.__getitem__)[: 2 * _PRINTS]
    return tuple(tree.ids[p] for p in sources if len(tree[p]) >= _LEAST_TELLING_BYTES)[:_PRINTS]


def new_plan(own: Plan, others: Collection[Plan], to_come: int, places: Sequence[int]) -> Plan:
    """`to_come` counts repositories that the pack is yet to get, this one too.

    `places` are those of its commits that may give tasks, up to the newest one that has.
    """
    if kin := next(filter(own.is_kin_of, others), None):
        return kin.model_copy(update={"root": own.root, "prints": own.prints, "vetted": ()})
    families = {plan.root or id(plan): plan for plan in others}.values()
    if len(families) + to_come >= LEAST_REPOSITORIES_TO_SPLIT_BY:
        counts = Counter(plan.split for plan in families if plan.split)
        lack = {
            s: round(share * (counts.total() + 1) - counts[s], 6) for s, share in SHARES.items()
        }
        return own.model_copy(update={"split": max(lack, key=lack.__getitem__)})
    tested = max(1, round(SHARES["test"] * len(places)))
    held = tested + max(len(places) > 3, round(SHARES["validation"] * len(places)))
    starts = {"test_from": places[-tested], "validation_from": places[-min(held, len(places))]}
    return own.model_copy(update=starts)


def plan_of_an_older_pack(splits: Mapping[int, Split], repositories: int) -> Plan:
    """From the split at each place, in a pack that keeps no plans."""
    if repositories >= LEAST_REPOSITORIES_TO_SPLIT_BY:
        return Plan(split=splits[max(splits)])
    test = min((n for n in splits if splits[n] == "test"), default=max(splits) + 1)
    validation = min((n for n in splits if splits[n] == "validation"), default=test)
    return Plan(test_from=test, validation_from=validation)


def groups_of(pairs: Iterable[tuple[str, str]]) -> dict[str, frozenset[str]]:
    """For each member of a pair, all that any chain of pairs ties it to, itself too."""
    groups: dict[str, frozenset[str]] = {}
    for pair in pairs:
        joined = frozenset(pair).union(*(groups.get(member, ()) for member in pair))
        groups |= dict.fromkeys(joined, joined)
    return groups
