"""From the arguments of `reset` to the tasks of an episode."""

import random
import secrets
from dataclasses import dataclass
from typing import cast

from code_review_env.environments import spec_of, specs
from code_review_env.environments.episodes.sampling import main_envs
from code_review_env.errors import UserError, quoted, unknown
from code_review_env.models import ResetOptions
from code_review_env.registry import ENVS
from code_review_env.tasks import Entry, Library, Pack
from code_review_env.tasks.field_types import SPLITS, EnvName, Split


@dataclass(frozen=True)
class Selection:
    env: EnvName
    pack: Pack
    seed: int
    entries: list[Entry]


def select(library: Library, options: ResetOptions, default_env: EnvName) -> Selection:
    pack_name, env, split = _resolve_split(options)
    pack = library[pack_name or _default_pack(library, env or default_env, options.task_id)]
    # 48 bits, so that it survives a trip through JavaScript.
    seed = secrets.randbits(48) if options.seed is None else options.seed

    if options.task_id is not None:
        if options.index is not None:
            raise UserError("Give task_id or index, not both.")
        entries = [library.entry(pack, options.task_id)]
    else:
        env = env or _default_env(pack, default_env)
        if options.index is None:
            entries = _sample(pack, env, options, split, random.Random(seed))
        else:
            entries = [_at_index(pack, env, split, options.index)]

    first = entries[0]
    wanted = None if "all" in (options.difficulty, first.difficulty) else options.difficulty
    for name, asked in (("env", env), ("split", split), ("difficulty", wanted)):
        if asked not in (None, getattr(first, name)):
            raise UserError(
                f"Task {quoted(first.id)} has {name} {getattr(first, name)}, not {asked}."
            )
    return Selection(first.env, pack, seed, entries)


def parse_split(name: str) -> tuple[str | None, EnvName | None, Split]:
    """`test`, or `PACK/ENV/SPLIT`."""
    parts = name.strip().split("/")
    if len(parts) not in (1, 3) or parts[-1].lower() not in SPLITS:
        raise UserError(unknown("split", name, [*SPLITS, "PACK/ENV/SPLIT"]))
    split = cast(Split, parts[-1].lower())
    if len(parts) == 1:
        return None, None, split
    if parts[1].lower() not in ENVS:
        raise UserError(unknown("env", parts[1], ENVS))
    return parts[0], parts[1].lower(), split


def _resolve_split(options: ResetOptions) -> tuple[str | None, EnvName | None, Split | None]:
    if options.split is None:
        return options.pack, options.env, None
    pack, env, split = parse_split(options.split)
    if pack and (options.pack not in (None, pack) or options.env not in (None, env)):
        raise UserError(f"The split {quoted(options.split)} contradicts pack or env.")
    return pack or options.pack, env or options.env, split


def _default_pack(library: Library, env: EnvName, task_id: str | None) -> str:
    """A task of any environment's default pack needs no `pack`."""
    names = [spec.default_pack for spec in (spec_of(env), *specs())] if task_id else []
    return next((name for name in names if task_id in library[name]), spec_of(env).default_pack)


def _default_env(pack: Pack, default: EnvName) -> EnvName:
    """A pack with tasks of only one environment implies it."""
    if pack.select(default):
        return default
    present = main_envs(pack)
    return present[0] if len(present) == 1 else default


def _at_index(pack: Pack, env: EnvName, split: Split | None, index: int) -> Entry:
    entries = pack.select(env, split=split)
    if not entries:
        raise _nothing_matches(pack, env, "all", split)
    if index >= len(entries):
        raise UserError(f"index {index} is out of range. Valid: 0 to {len(entries) - 1}.")
    return entries[index]


def _sample(
    pack: Pack, env: EnvName, options: ResetOptions, split: Split | None, rng: random.Random
) -> list[Entry]:
    if not pack.select(env, options.difficulty, split):
        raise _nothing_matches(pack, env, options.difficulty, split)
    return spec_of(env).draw(pack, options.difficulty, split, rng)


def _nothing_matches(pack: Pack, env: str, difficulty: str, split: str | None) -> UserError:
    present = "; ".join(
        f"{name} {', '.join(sorted({getattr(entry, name) for entry in pack}))}"
        for name in ("env", "difficulty", "split")
    )
    asked = f"env {env}, difficulty {difficulty}" + (f", split {split}" if split else "")
    return UserError(f"Pack {pack.name} has no task with {asked}. It has: {present}.")
