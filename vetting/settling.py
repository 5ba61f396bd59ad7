"""Settles the disputes of one commit, each on the tree that the ones before it have left."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from code_review_env.environments.repository_tools.exploring import told
from code_review_env.graders.budget import Budget
from code_review_env.graders.disputes import Doubt
from code_review_env.mining.journal import Journal
from code_review_env.mining.project import Project
from code_review_env.parallel import cores
from code_review_env.repositories.edits import tree_diff
from code_review_env.sandbox.runners import Result
from code_review_env.tasks.disputes import Dispute
from code_review_env.vetting.by_agent import SettlingEnvironment
from code_review_env.vetting.by_history import mends_in_history
from code_review_env.vetting.families import Edits, Family
from code_review_env.vetting.guards import Guard
from code_review_env.vetting.players import NotPlayed, Player
from code_review_env.vetting.records import DECLINED, FOUND, Decision, Ledger, Outcome, Record

_MOST_SHOWN_CHARS = 4000
_UNPROVED = "It lies neither in the change nor where that calls for it, or the proof isn't steady."


@dataclass
class Means:
    """What every commit's disputes are settled with."""

    journal: Journal
    ledger: Ledger
    projects: Mapping[str, Project]  # by the pack's name for the repository
    player: Player | None
    # Of their own, or an agent's calls would wait behind every search of history.
    threads: Executor = field(default_factory=lambda: ThreadPoolExecutor(cores()))


class Case:
    """The journal keeps each step by the tree that it was taken on, so none is taken twice."""

    def __init__(self, family: Family, means: Means) -> None:
        self.family, self._means = family, means
        self.records: dict[str, Record] = {}
        self._project = means.projects.get(family.first.repo)

    async def settle(self, disputes: Sequence[Dispute]) -> None:
        """History goes first for all of them, since one of its mends may spare several episodes."""

        def search(dispute: Dispute) -> Awaitable[Record]:
            return asyncio.wrap_future(self._means.threads.submit(self._without_an_agent, dispute))

        fresh = [d for d in disputes if d.id not in self.records]
        for dispute in fresh:
            self.records[dispute.id] = await search(dispute)
        for dispute in fresh:
            if self._is_open(dispute):
                self.records[dispute.id] = await search(dispute)
            if self._is_open(dispute) and self._means.player:
                self.records[dispute.id] = await self._by_agent(self.records[dispute.id])

    def _is_open(self, dispute: Dispute) -> bool:
        return self.records[dispute.id].outcome == Outcome.UNSETTLED

    def _decision(self, dispute: Dispute) -> Decision | None:
        return self._means.ledger.decisions.get(dispute.id)

    def _key(self, step: str, dispute: Dispute, undecided: bool = False) -> str:
        is_accepted = self._decision(dispute) == "accept" and not undecided
        return f"{step} {self.family.mended.id} {dispute.id} {is_accepted}"

    def _without_an_agent(self, dispute: Dispute) -> Record:
        journal, decision = self._means.journal, self._decision(dispute)
        earlier = self._means.ledger.records.get(dispute.id)
        if found := next((d for d in self.family.defects if d.dispute == dispute.id), None):
            if decision == "reject":
                self.family = self.family.without(found)
            elif earlier and decision != "leave out":
                return earlier
        if (key := self._key("seen", dispute)) not in journal.entries:
            journal.add(key, self._examined(dispute).model_dump(mode="json"))
        record = Record(**journal.entries[key])
        if decision in ("reject", "leave out"):
            return _as(record, Outcome.REJECTED if decision == "reject" else Outcome.LEFT_OUT)
        if record.outcome != Outcome.UNSETTLED:
            return _as(self.records.get(dispute.id, record), record.outcome)
        if not decision and (like := self._declined_alike(record, earlier)):
            return _as(record, like.outcome, like.reason)
        if (key := self._key(f"history {bool(self._project)}", dispute)) not in journal.entries:
            journal.add(key, self._by_history(record).model_dump(mode="json"))
        return self._applied(Record(**journal.entries[key]))

    def _examined(self, dispute: Dispute) -> Record:
        """A file's word isn't taken for it."""
        family = self.family
        doubt = Doubt(family.workspace(), family.base, family.mended, dispute.reproducer)
        Budget().spend_on([doubt.testing()])
        on_base, on_head = self._runs(dispute)
        is_merged = on_head.passed and any(d.origin == "found" for d in family.defects)
        other = Outcome.MERGED if is_merged else Outcome.NO_DISPUTE
        is_open = doubt.is_a_dispute or (on_head.failed and self._decision(dispute) == "accept")
        return Record(
            dispute=dispute,
            outcome=Outcome.UNSETTLED if is_open else other,
            reason="No mend was found." if is_open else "",
            title=family.first.title,
            diff=family.diff,
            on_base=told(on_base)[-_MOST_SHOWN_CHARS:],
            on_head=told(on_head)[-_MOST_SHOWN_CHARS:],
        )

    def _runs(self, dispute: Dispute) -> list[Result]:
        spaces = map(self.family.workspace, (self.family.base, self.family.mended))
        return [workspace.run(workspace.code_run(dispute.reproducer)) for workspace in spaces]

    def _declined_alike(self, record: Record, earlier: Record | None) -> Record | None:
        """By an earlier `vet`, or for a finding on the same line that fails in the same words."""

        def gist(one: Record) -> object:
            return one.dispute.path, one.dispute.line, one.on_head

        alike = (other for other in self.records.values() if gist(other) == gist(record))
        return next((r for r in (earlier, *alike) if r and r.outcome in DECLINED), None)

    def _by_history(self, record: Record) -> Record:
        dispute, is_accepted = record.dispute, self._decision(record.dispute) == "accept"
        proposed = self._proposed(dispute) if is_accepted else ()
        if proposed and (found := self._tried(record, proposed, "person")).outcome in FOUND:
            return _as(found, Outcome.ACCEPTED)
        if not self._project:
            return record
        on_base, on_head = self._runs(dispute)
        code, by = dispute.reproducer, "person" if is_accepted else "history"
        for later in mends_in_history(
            self._project, self.family, code, on_base, on_head, is_accepted
        ):
            if (found := self._tried(record, later.edits, by)).outcome in FOUND:
                return _as(
                    found, found.outcome, f"Commit {later.commit.sha[:12]} mends it: {later.title}"
                )
        return record

    def _proposed(self, dispute: Dispute) -> Edits:
        """The mend that an agent wrote for it before a person accepted it, even a refused one."""
        key = self._key("agent", dispute, undecided=True)
        entries, earlier = self._means.journal.entries, self._means.ledger.records.get(dispute.id)
        if key in entries:
            return Record(**entries[key]).mend
        return earlier.mend if earlier and earlier.diff == self.family.diff else ()

    def _tried(self, record: Record, edits: Edits, by: str) -> Record:
        family, dispute = self.family, record.dispute
        guard = Guard(family, self._project.history if self._project else None)
        why_not = guard.why_it_cannot_stand(edits, dispute.reproducer)
        if by != "person":
            why_not = why_not or guard.why_it_is_no_mend(edits, dispute.reproducer)
        diff = tree_diff(family.mended, family.after(edits))
        shown: dict[str, Any] = {"mend": edits, "mend_diff": diff}
        about = {"confirmed_by": by, "dispute": dispute.id}
        if why_not or not (mended := family.with_mend(edits, dispute.reproducer, **about)):
            return _as(record, Outcome.UNSETTLED, why_not or _UNPROVED, **shown)
        outcome = {"history": Outcome.BY_HISTORY, "model": Outcome.BY_MODEL}.get(
            by, Outcome.ACCEPTED
        )
        return _as(record, outcome, **shown, siblings=tuple(task.defects for task in mended.tasks))

    async def _by_agent(self, record: Record) -> Record:
        journal, player, dispute = self._means.journal, self._means.player, record.dispute
        assert player is not None
        if (key := self._key("agent", dispute)) not in journal.entries:
            is_accepted, tries = self._decision(dispute) == "accept", [record]

            def why_not(edits: Edits) -> str:
                tries.append(self._tried(record, edits, "person" if is_accepted else "model"))
                return "" if tries[-1].outcome in FOUND else tries[-1].reason

            begin = partial(SettlingEnvironment, self.family, record, why_not)
            episode = await asyncio.to_thread(begin, is_accepted)
            try:
                await player.play(episode, key)
            except NotPlayed as error:
                return _as(record, Outcome.WAITING, str(error))
            last = tries[-1]
            if declined := episode.declined:
                outcome = Outcome.MEANT if declined.reason == "meant" else Outcome.OLDER
                last = _as(last, outcome, f"{player.name}: {declined.explanation or outcome}")
            elif last.outcome in FOUND:
                last = _as(last, last.outcome, f"{player.name} wrote the mend.")
            elif last.mend:
                last = _as(
                    last, last.outcome, f"The mend of {player.name} was refused. {last.reason}"
                )
            journal.add(key, last.model_dump(mode="json"))
        return self._applied(Record(**journal.entries[key]))

    def _applied(self, record: Record) -> Record:
        if record.outcome in FOUND:
            self.family = self.family.from_record(record.mend, record.siblings)
        return record


def _as(record: Record, outcome: Outcome, reason: str = "", **more: Any) -> Record:
    return record.model_copy(update={"outcome": outcome, "reason": reason, **more})
