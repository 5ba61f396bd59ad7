"""The one episode loop, for any agent, with or without a server."""

import asyncio
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, NamedTuple, Protocol

from openenv.core.client_types import StepResult

from code_review_env.client import CodeReviewEnv
from code_review_env.environments import Spec, spec_of, specs
from code_review_env.environments.episodes.answers import Answer
from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment
from code_review_env.errors import UserError
from code_review_env.evaluation.agents import Agent
from code_review_env.models import AnyAction, AnyObservation, EpisodeState
from code_review_env.sandbox import SandboxError
from code_review_env.tasks import Library, open_pack
from code_review_env.tasks.field_types import DIFFICULTIES, DifficultyOrAll, EnvName

_BASELINE_SEED = 42


class Env(Protocol):
    async def reset(self, **options: Any) -> StepResult[AnyObservation]: ...
    async def step(self, action: AnyAction) -> StepResult[AnyObservation]: ...
    async def state(self) -> EpisodeState: ...


class LocalEnv:
    """The client's interface, on an environment in this process."""

    def __init__(self, library: Library | None = None, environment: Any = None) -> None:
        self._environment = environment or CodeReviewEnvironment(library)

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


class PlayedStep(NamedTuple):
    seen: AnyObservation
    answer: Answer
    result: StepResult[AnyObservation]


Turn = PlayedStep  # its released name


async def play(env: Env, agent: Agent, options: Mapping[str, Any]) -> AsyncIterator[PlayedStep]:
    """Plays one episode to its end, giving each step as it is taken."""
    result = await env.reset(**options)
    while not result.done:
        seen = result.observation
        answer = await agent.answer(seen)
        result = await env.step(answer.action)
        yield PlayedStep(seen, answer, result)


def classic_episodes(
    env: EnvName | None = None,
    difficulty: DifficultyOrAll = "all",
    task_id: str | None = None,
    every_env: bool = False,
) -> dict[str, dict[str, Any]]:
    """The baseline's episodes by name, each with its arguments for `reset`.

    An environment that `classic` lacks is played from its own pack, if it is asked for.
    """
    classic = open_pack("classic")
    episodes: dict[str, Mapping[str, Any]] = {}
    for spec in [spec_of(env)] if env else specs():
        if classic.select(spec.name) or env or task_id or (every_env and _can_run(spec)):
            pack = open_pack(spec.default_pack)
            episodes |= spec.baseline_episodes(pack, difficulty)
            if task_id and task_id in pack and pack[task_id] in pack.select(spec.name, difficulty):
                episodes[task_id] = {"task_id": task_id, "difficulty": difficulty}
    if task_id is not None:
        if task_id not in episodes and task_id not in DIFFICULTIES:
            Library().entry(classic, task_id)  # raises for an id that it doesn't have
        episodes = {name: options for name, options in episodes.items() if name == task_id}
    if not episodes:
        raise UserError(f"Task {task_id} doesn't match the given env or difficulty.")
    return {name: {**options, "seed": _BASELINE_SEED} for name, options in episodes.items()}


def _can_run(spec: Spec[Any]) -> bool:
    try:
        spec.self_test_sandbox()
    except SandboxError as error:
        print(f"Leaving out {spec.name}. {error}", file=sys.stderr)
        return False
    return True
