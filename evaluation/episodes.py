"""The one episode loop, for any agent, with or without a server."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, NamedTuple, Protocol

from openenv.core.client_types import StepResult

from code_review_env.client import CodeReviewEnv
from code_review_env.errors import UserError
from code_review_env.evaluation.agents import Agent
from code_review_env.evaluation.answers import Answer
from code_review_env.models import AnyAction, AnyObservation, EpisodeState
from code_review_env.server.environments import CodeReviewEnvironment
from code_review_env.tasks import Library, open_pack
from code_review_env.tasks.words import DIFFICULTIES, DifficultyOrAll, EnvName

_BASELINE_SEED = 42


class Env(Protocol):
    async def reset(self, **options: Any) -> StepResult[AnyObservation]: ...
    async def step(self, action: AnyAction) -> StepResult[AnyObservation]: ...
    async def state(self) -> EpisodeState: ...


class LocalEnv:
    """The client's interface, on an environment in this process."""

    def __init__(self, library: Library | None = None) -> None:
        self._environment = CodeReviewEnvironment(library)

    async def reset(self, **options: Any) -> StepResult[AnyObservation]:
        return _result(self._environment.reset(**options))

    async def step(self, action: AnyAction) -> StepResult[AnyObservation]:
        return _result(await asyncio.to_thread(self._environment.step, action))

    async def state(self) -> EpisodeState:
        return self._environment.state


def _result(observation: AnyObservation) -> StepResult[AnyObservation]:
    return StepResult(observation, observation.reward, observation.done, observation.metadata)


@asynccontextmanager
async def connect(url: str | None, library: Library | None = None) -> AsyncIterator[Env]:
    """The server at `url`, or with none, an environment in this process."""
    if url is None:
        yield LocalEnv(library)
        return
    client = CodeReviewEnv(base_url=url)
    async with client:
        yield client


class Turn(NamedTuple):
    seen: AnyObservation
    answer: Answer
    result: StepResult[AnyObservation]


async def play(env: Env, agent: Agent, options: Mapping[str, Any]) -> AsyncIterator[Turn]:
    """Plays one episode to its end, giving each turn as it is taken."""
    result = await env.reset(**options)
    while not result.done:
        seen = result.observation
        answer = await agent.answer(seen)
        result = await env.step(answer.action)
        yield Turn(seen, answer, result)


def classic_episodes(
    env: EnvName | None = None, difficulty: DifficultyOrAll = "all", task_id: str | None = None
) -> dict[str, dict[str, Any]]:
    """The baseline's episodes by name, each with its arguments for `reset`."""
    pack = open_pack("classic")
    episodes: dict[str, dict[str, Any]] = {}
    if env in (None, "review"):
        for level in DIFFICULTIES:
            if difficulty in ("all", level) and task_id in (None, level):
                episodes[level] = {"env": "review", "difficulty": level}
    wanted = pack[task_id] if task_id and task_id not in DIFFICULTIES else None
    for entry in sorted(pack.select(env, difficulty), key=_in_teaching_order):
        if entry is wanted or (task_id is None and entry.env != "review"):
            episodes[entry.id] = {"task_id": entry.id, "difficulty": difficulty}
    if not episodes:
        raise UserError(f"Task {task_id} doesn't match the given env or difficulty.")
    return {name: {**options, "seed": _BASELINE_SEED} for name, options in episodes.items()}


def _in_teaching_order(entry: Any) -> int:
    return (*DIFFICULTIES, "all").index(entry.difficulty)
