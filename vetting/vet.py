"""Takes a pack through its disputes and its rounds of reviews."""

import asyncio
import tempfile
from collections import defaultdict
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


class Vetting:
    """`say` takes a line for the user."""

    def __init__(
        self, pack: Pack, means: Means, keeps_unsettled: bool, say: Callable[[str], None]
    ) -> None:
        self._means, self._keeps_unsettled, self._say = means, keeps_unsettled, say
        siblings: dict[tuple[str, str, str], list[PullRequestTask]] = defaultdict(list)
        for task in (entry.task_as(PullRequestTask) for entry in pack.select("pr")):
            siblings[task.repo, task.commit, task.mended].append(task)
        self._siblings = dict(sorted(siblings.items()))
        self._by_id = {task.id: key for key, tasks in siblings.items() for task in tasks}
        self._by_commit = {(key[0], key[1][:12]): key for key in siblings}
        self.cases: dict[tuple[str, str, str], Case] = {}  # of the commits that have disputes
        self.strangers = 0  # disputes of tasks that the pack doesn't have
        self.unreviewed: list[str] = []  # why, for each review that was lost

    @property
    def records(self) -> dict[str, Record]:
        """With those of earlier runs."""
        own = {id_: r for case in self.cases.values() for id_, r in case.records.items()}
        return self._means.ledger.records | own

    @property
    def sound_tasks(self) -> list[PullRequestTask]:
        keys = (key for key in self._siblings if not self.is_left_out(key))
        return [task for key in keys for task in self._tasks(key) if not task.defects]

    def is_left_out(self, key: tuple[str, str, str]) -> bool:
        decisions = self._means.ledger.decisions
        records = self.cases[key].records.items() if key in self.cases else ()
        return any(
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
                placed = dispute.model_copy(update={"repo": key[0], "commit": key[1]})
                found.setdefault(placed.id, placed)
            elif dispute not in left:
                self.strangers += 1
        return [found[id_] for id_ in sorted(found)]

    async def run(self, disputes: Sequence[Dispute], rounds: int) -> None:
        await self._settle(disputes)
        for number in range(1, rounds + 1):
            tasks = self.sound_tasks
            reviews = await self._reviews(tasks, number)
            await self._settle(self.own(dispute for review in reviews for dispute in review))
            records = self.records
            shown = (*FOUND, Outcome.MERGED)
            buggy = sum(any(records[d.id].outcome in shown for d in review) for review in reviews)
            self._say(
                f"Round {number}: of {counted(len(reviews), 'sound task')}, the agent disputed "
                f"{sum(map(bool, reviews))}, and showed a real bug in {buggy}."
            )

    def _key_of(self, dispute: Dispute) -> tuple[str, str, str] | None:
        """A task that an earlier `vet` changed has another id."""
        return self._by_id.get(dispute.task_id) or self._by_commit.get(
            (dispute.repo, dispute.commit[:12])
        )

    def _tasks(self, key: tuple[str, str, str]) -> Sequence[PullRequestTask]:
        return self.cases[key].family.tasks if key in self.cases else self._siblings[key]

    async def _settle(self, disputes: Sequence[Dispute]) -> None:
        by_commit = defaultdict(list)
        for dispute in disputes:
            if key := self._key_of(dispute):
                by_commit[key].append(dispute)
        for key in by_commit.keys() - self.cases.keys():
            self.cases[key] = Case(Family.of(self._siblings[key]), self._means)
        await asyncio.gather(*(self.cases[key].settle(own) for key, own in by_commit.items()))

    async def _reviews(self, tasks: Sequence[PullRequestTask], number: int) -> list[list[Dispute]]:
        """The disputes of each that was played."""
        journal, player = self._means.journal, self._means.player
        assert player is not None

        async def review(task: PullRequestTask, library: Library) -> None:
            (environment := PullRequestEnvironment(library)).reset(pack="vet", task_id=task.id)
            try:
                await player.play(environment, keys[task.id])
            except NotPlayed as error:
                self.unreviewed.append(str(error))
            else:
                journal.add(
                    keys[task.id], [dispute.model_dump() for dispute in environment.disputes]
                )

        keys = {task.id: f"review {number} {task.id}" for task in tasks}
        if waiting := [task for task in tasks if keys[task.id] not in journal.entries]:
            with tempfile.TemporaryDirectory() as folder:
                library = Library([self._as_a_pack(waiting, Store(Path(folder)))])
                await asyncio.gather(*(review(task, library) for task in waiting))
        played = (journal.entries[key] for key in keys.values() if key in journal.entries)
        return [[Dispute(**fields) for fields in disputes] for disputes in played]

    def _as_a_pack(self, tasks: Sequence[PullRequestTask], changed: Store) -> Pack:
        """The trees of those that have changed need an archive."""
        contents = defaultdict(list)
        for case in self.cases.values():
            for task, content in case.family.with_contents():
                if task.id not in self._by_id:
                    contents[task.repo].append((task, content))
        for repo, own in contents.items():
            changed.put(repo, own)
        same = (
            Entry.of(t)._replace(folder=t.archive_file.parents[1])
            for t in tasks
            if t.id in self._by_id
        )
        return Pack("vet", [*same, *changed.entries])
