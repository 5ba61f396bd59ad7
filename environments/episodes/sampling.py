"""Which of a pack's tasks a run or a training set gets."""

import hashlib
import json
from collections.abc import Sequence

from code_review_env.environments import spec_of
from code_review_env.errors import UserError, unknown
from code_review_env.registry import ENVS
from code_review_env.tasks import Entry, Pack
from code_review_env.tasks.field_types import DIFFICULTIES, SPLITS, DifficultyOrAll, EnvName, Split


def main_envs(pack: Pack) -> list[EnvName]:
    """Those that it has tasks of, but for any that only comes beside another of them."""
    present = [env for env in ENVS if pack.select(env)]
    return [env for env in present if spec_of(env).comes_beside not in present]


def matching(
    pack: Pack,
    env: EnvName | None,
    difficulty: DifficultyOrAll,
    split: Split | None,
    origin: str | None = None,
) -> list[Entry]:
    """Each with the difficulty that it is played at, which for a curriculum may be one stage."""
    for what, value, valid in (
        ("env", env, ENVS),
        ("difficulty", difficulty, (*DIFFICULTIES, "all")),
        ("split", split, SPLITS),
    ):
        if value is not None and value not in valid:
            raise UserError(unknown(what, value, valid))
    if not (entries := pack.select(env, difficulty, split, origin)):
        asked = f"env {env or 'any'}, difficulty {difficulty}, split {split or 'any'}"
        asked += f", origin {origin}" if origin else ""
        present = ", ".join(sorted({f"{entry.env}/{entry.split}" for entry in pack}))
        raise UserError(f"Pack {pack.name} has no task with {asked}. It has: {present}.")
    return [e._replace(difficulty=difficulty) if e.difficulty == "all" else e for e in entries]


def spread_sample(entries: Sequence[Entry], limit: int | None, seed: int) -> list[Entry]:
    """Every task is as likely as any other, and each kind of task gets its share.

    It takes evenly spaced tasks from a line-up by environment, difficulty, label and program.
    A smaller sample is part of a larger one, so that their runs can be compared. The tasks come
    shuffled, so that a run that stops early is a fair sample too.
    """
    if limit is not None and limit < 1:
        raise UserError(f"limit must be at least 1, not {limit}.")

    def place(entry: Entry) -> tuple[str, str, str, int, int]:
        label = json.loads(entry.json).get("label", "")
        return entry.env, entry.difficulty, label, _draw(seed, entry.program), _draw(seed, entry.id)

    if limit is not None and limit < len(entries):
        line_up = sorted(entries, key=place)
        places = _halving_the_gaps(len(line_up))[:limit]
        entries = [line_up[(_draw(seed) + n) % len(line_up)] for n in places]
    return sorted(entries, key=lambda entry: _draw(seed, "order", entry.id, entry.difficulty))


def _halving_the_gaps(count: int) -> list[int]:
    """Each number below `count`, in van der Corput's order: 0, 1/2, 1/4, 3/4 ... of the way."""
    bits = count.bit_length()
    reversed_bits = (int(f"{n:0{bits}b}"[::-1], 2) for n in range(1 << bits))
    return list(dict.fromkeys(n * count >> bits for n in reversed_bits))


def _draw(*names: object) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(names).encode()).digest()[:8])
