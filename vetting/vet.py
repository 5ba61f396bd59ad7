"""Takes a pack through its disputes and its rounds of reviews."""

import asyncio
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from code_review_env.environments.pr.episode import PullRequestEnvironment
from code_review_env.mining.outcomes import counted
from code_review_env.mining.store import Store
from code_review_env.tasks import Entry, Library, Pack
from code_review_env.tasks.disputes import Dispute
from code_review_env.tasks.pull_requests import PullRequestTask
from code_review_env.vetting.families import Family
from code_review_env.vetting.players import NotPlayed
from code_review_env.vetting.records import FOUND, Outcome, Record
from code_review_env.vetting.settling import Case, Means

# Where a review has shown one bug, the next often shows another, even after one that showed none.
_CLEAN_LOOKS = 2  # in a row, and in each round, at a commit that has had a mend
_MOST_BUGGY_LOOKS = 4

_Key = tuple[str, str, str]  # a repository, a commit, and the tree that the pack had as its mended


class Vetting:
    """`say` takes a line for the user."""

    def __init__(
        self, pack: Pack, means: Means, keeps_unsettled: bool, say: Callable[[str], None]
    ) -> None:
        self._means, self._keeps_unsettled, self._say = means, keeps_unsettled, say
        siblings: dict[_Key, list[PullRequestTask]] = defaultdict(list)
        for task in (entry.task_as(PullRequestTask) for entry in pack.select("pr")):
            siblings[task.repo, task.commit, task.mended].append(task)
        self._siblings = dict(sorted(siblings.items()))
        self._by_id = {task.id: key for key, tasks in siblings.items() for task in tasks}
        self._by_commit = {(key[0], key[1][:12]): key for key in siblings}
        self.cases: dict[_Key, Case] = {}  # of the commits that have disputes
        self.bottomless: set[_Key] = set()  # left out, since reviews kept showing new bugs
        self._buggy_looks: Counter[_Key] = Counter()
        self.strangers = 0  # disputes of tasks that the pack doesn't have
        self.unreviewed: list[str] = []  # why, for each review that was lost

    @property
    def records(self) -> dict[str, Record]:
        """With those of earlier runs."""
        own = {id_: r for case in self.cases.values() for id_, r in case.records.items()}
        return self._means.ledger.records | own

    @property
    def sound_tasks(self) -> list[PullRequestTask]:
        return list(filter(None, map(self._sound, self._siblings)))

    def is_left_out(self, key: _Key) -> bool:
        decisions = self._means.ledger.decisions
        records = self.cases[key].records.items() if key in self.cases else ()
        return key in self.bottomless or any(
            record.outcome == Outcome.LEFT_OUT
            or (record.outcome == Outcome.WAITING and id_ in decisions)
            or (
                record.outcome == Outcome.UNSETTLED
                and (id_ in decisions or not self._keeps_unsettled)
            )
            for id_, record in records
        )

    def own(self, disputes: Iterable[Dispute]) -> list[Dispute]:
        """Those of this pack, each once, and any that were left over or have been decided."""
        ledger = self._means.ledger
        found: dict[str, Dispute] = {}
        again = (Outcome.WAITING, Outcome.UNSETTLED)
        left = [
            r.dispute
            for i, r in ledger.records.items()
            if i in ledger.decisions or r.outcome in again
        ]
        for dispute in (*left, *disputes):
            if key := self._key_of(dispute):
                placed = _placed(dispute, key)
                found.setdefault(placed.id, placed)
            elif dispute not in left:
                self.strangers += 1
        return [found[id_] for id_ in sorted(found)]

    async def run(self, disputes: Sequence[Dispute], rounds: int) -> None:
        await self._settle(disputes)
        for number in range(1, rounds + 1):
            of_each = await asyncio.gather(*(self._looks(key, number) for key in self._siblings))
            firsts, records = [looks[0] for looks in of_each if looks], self.records
            later = [review for looks in of_each for review in looks[1:]]
            shown = (*FOUND, Outcome.MERGED)
            buggy, still_buggy = (
                sum(any(records[d.id].outcome in shown for d in review) for review in reviews)
                for reviews in (firsts, later)
            )
            again = f" In {counted(len(later), 'review')} after a mend, it did in {still_buggy}."
            self._say(
                f"Round {number}: of {counted(len(firsts), 'sound task')}, the agent disputed "
                f"{sum(map(bool, firsts))}, and showed a real bug in {buggy}.{again * bool(later)}"
            )

    async def _looks(self, key: _Key, number: int) -> list[list[Dispute]]:
        """The disputes of each review of that commit in that round."""
        looks: list[list[Dispute]] = []
        clean = 0
        while (task := self._sound(key)) and clean < (
            _CLEAN_LOOKS if self._buggy_looks[key] else 1
        ):
            name = f"review {number} {task.id}{' again' * clean}"
            if (disputes := await self._review(key, task, name)) is None:
                break
            looks.append(disputes)
            await self._settle(sorted({d.id: d for d in disputes}.values(), key=lambda d: d.id))
            if not disputes or self.cases[key].family.mended.id == task.mended:
                clean += 1
                continue
            clean = 0
            self._buggy_looks[key] += 1
            if self._buggy_looks[key] >= _MOST_BUGGY_LOOKS:
                self._give_up_on(key)
                break
        return looks

    def _give_up_on(self, key: _Key) -> None:
        records, decisions = self.cases[key].records, self._means.ledger.decisions
        if self._keeps_unsettled or any(decisions.get(id_) == "accept" for id_ in records):
            return
        self.bottomless.add(key)
        note = f"The commit is left out, since {_MOST_BUGGY_LOOKS} reviews each showed a new bug."
        for id_, record in records.items():
            records[id_] = record.model_copy(update={"reason": f"{record.reason} {note}".strip()})

    def _sound(self, key: _Key) -> PullRequestTask | None:
        tasks = self.cases[key].family.tasks if key in self.cases else self._siblings[key]
        return None if self.is_left_out(key) else next((t for t in tasks if not t.defects), None)

    def _key_of(self, dispute: Dispute) -> _Key | None:
        """A task that an earlier `vet` changed has another id."""
        return self._by_id.get(dispute.task_id) or self._by_commit.get(
            (dispute.repo, dispute.commit[:12])
        )

    async def _settle(self, disputes: Sequence[Dispute]) -> None:
        by_commit = defaultdict(list)
        for dispute in disputes:
            if key := self._key_of(dispute):
                by_commit[key].append(dispute)
        for key in by_commit.keys() - self.cases.keys():
            self.cases[key] = Case(Family.of(self._siblings[key]), self._means)
        await asyncio.gather(*(self.cases[key].settle(own) for key, own in by_commit.items()))

    async def _review(self, key: _Key, task: PullRequestTask, name: str) -> list[Dispute] | None:
        """Its disputes. None if it was lost."""
        journal, player = self._means.journal, self._means.player
        assert player is not None
        if name not in journal.entries:
            with tempfile.TemporaryDirectory() as folder:
                pack = Pack("vet", self._entries(key, task, Path(folder)))
                environment = PullRequestEnvironment(Library([pack]))
                environment.reset(pack="vet", task_id=task.id)
                try:
                    await player.play(environment, name)
                except NotPlayed as error:
                    self.unreviewed.append(str(error))
                    return None
            journal.add(name, [dispute.model_dump() for dispute in environment.disputes])
        return [_placed(Dispute(**fields), key) for fields in journal.entries[name]]

    def _entries(self, key: _Key, task: PullRequestTask, folder: Path) -> Sequence[Entry]:
        """A task that has changed needs an archive, which is written in that folder."""
        if task.id in self._by_id:
            return [Entry.of(task)._replace(folder=task.archive_file.parents[1])]
        own = [pair for pair in self.cases[key].family.with_contents() if pair[0] is task]
        (store := Store(folder)).put(task.repo, own)
        return store.entries


def _placed(dispute: Dispute, key: _Key) -> Dispute:
    return dispute.model_copy(update={"repo": key[0], "commit": key[1]})
