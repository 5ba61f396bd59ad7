"""A link's query names an episode: `?pack=classic&task=easy_001&seed=7`."""

import secrets
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from code_review_env.environments.refusals import checked
from code_review_env.models import ResetOptions

_FIELDS = ("env", "pack", "difficulty", "task_id", "split", "index", "seed")
_SHORT_SEEDS = 100_000


def read_link(query: str) -> dict[str, str]:
    """The arguments of `reset` in a query, and `like`. A Space adds others, which are left."""
    given = {name.lower(): value for name, value in parse_qsl(query.removeprefix("?"))}
    if "task" in given:
        given["task_id"] = given["task"]
    if "at" in given:  # a later task of an episode, which only its own player can resume
        given = {"task_id": given["at"]} | {n: given[n] for n in ("env", "pack") if n in given}
    return {name: given[name].strip() for name in (*_FIELDS, "like") if name in given}


def make_link(arguments: dict[str, Any]) -> str:
    named = {"task" if name == "task_id" else name: value for name, value in arguments.items()}
    return f"?{urlencode(named)}"


def with_seed(arguments: Mapping[str, Any]) -> ResetOptions:
    return checked(ResetOptions, {"seed": secrets.randbelow(_SHORT_SEEDS), **arguments})


def arguments_of(options: ResetOptions) -> dict[str, Any]:
    return options.model_dump(include=set(_FIELDS), exclude_defaults=True)
