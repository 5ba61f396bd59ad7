"""What a run records of its tasks before it plays them."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from code_review_env.environments import spec_of
from code_review_env.evaluation.floors import best_policy
from code_review_env.evaluation.runs import FORMAT, Floor, Header, RunSettings, TaskFacts
from code_review_env.formatting import printable
from code_review_env.parallel import thread_map
from code_review_env.registry import ENVS
from code_review_env.sandbox import SandboxError
from code_review_env.tasks import Entry, Pack
from code_review_env.tasks.field_types import DIFFICULTIES, DifficultyOrAll

_TITLE_CHARS = 120


def new_header(pack: Pack, entries: Sequence[Entry], settings: RunSettings) -> Header:
    floors: list[Floor] = []
    payments: dict[str, dict[str, float]] = {}
    for env in ENVS:
        if of_env := [entry for entry in entries if entry.env == env]:
            print(f"Measuring the blind floor of {len(of_env)} {env} tasks", file=sys.stderr)
            # A machine that runs no code can still use a server, but gets no floor for code.
            with suppress(SandboxError):
                paid = _blind_payments(of_env)
                floors += _floors(of_env, paid)
                for policy, by_task in paid.items():
                    payments.setdefault(policy, {}).update(by_task)
    tasks = {entry.id: _facts(entry) for entry in entries}
    return Header(
        format=FORMAT, settings=settings, floors=floors, tasks=tasks, blind_payments=payments
    )


def _blind_payments(entries: Sequence[Entry]) -> dict[str, dict[str, float]]:
    spec = spec_of(entries[0].env)
    payments: dict[str, dict[str, float]] = {}
    for entry, paid in zip(entries, thread_map(lambda e: spec.blind_payments([e]), entries)):
        for policy, payment in paid.items():
            payments.setdefault(policy, {}).update({entry.id: payment} if payment else {})
    return payments


def _floors(entries: Sequence[Entry], payments: dict[str, dict[str, float]]) -> Iterator[Floor]:
    levels: tuple[DifficultyOrAll, ...] = ("all", *DIFFICULTIES)
    for level in levels:
        if part := [entry.id for entry in entries if level in ("all", entry.difficulty)]:
            policy, mean = best_policy(payments, part)
            yield Floor(env=entries[0].env, difficulty=level, policy=policy, mean=mean)


def _facts(entry: Entry) -> TaskFacts:
    spec, task = spec_of(entry.env), entry.task()
    return TaskFacts(
        digest=hashlib.sha256(entry.json).hexdigest()[:16],
        env=entry.env,
        difficulty=entry.difficulty,
        program=entry.program,
        title=printable(spec.describe(task))[:_TITLE_CHARS],
        **spec.facts(task)._asdict(),
    )
