"""What a run records of its tasks before it plays them."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from code_review_env.environments import spec_of
from code_review_env.evaluation.runs import Floor, Header, RunSettings, TaskFacts
from code_review_env.registry import ENVS
from code_review_env.sandbox import SandboxError
from code_review_env.tasks import Entry, Pack
from code_review_env.tasks.field_types import DIFFICULTIES, DifficultyOrAll


def new_header(pack: Pack, entries: Sequence[Entry], settings: RunSettings) -> Header:
    floors: list[Floor] = []
    for env in ENVS:
        if of_env := [entry for entry in entries if entry.env == env]:
            print(f"Measuring the blind floor of {len(of_env)} {env} tasks", file=sys.stderr)
            # A machine that runs no code can still use a server, but gets no floor for code.
            with suppress(SandboxError):
                floors += _floors(of_env)
    return Header(settings=settings, floors=floors, tasks={e.id: _facts(e) for e in entries})


def _floors(entries: Sequence[Entry]) -> Iterator[Floor]:
    spec = spec_of(entries[0].env)
    whole = spec.blind_floor(entries)
    levels: tuple[DifficultyOrAll, ...] = ("all", *DIFFICULTIES)
    for level in levels:
        if part := [entry for entry in entries if level in ("all", entry.difficulty)]:
            # What earns nothing on the whole earns nothing on a part, and needn't run again.
            known = whole[1] == 0 or len(part) == len(entries)
            policy, mean = whole if known else spec.blind_floor(part)
            yield Floor(env=spec.name, difficulty=level, policy=policy, mean=mean)


def _facts(entry: Entry) -> TaskFacts:
    return TaskFacts(
        digest=hashlib.sha256(entry.json).hexdigest()[:16],
        env=entry.env,
        difficulty=entry.difficulty,
        program=entry.program,
        **spec_of(entry.env).facts(entry.task())._asdict(),
    )
