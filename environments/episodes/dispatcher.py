"""One OpenEnv environment that plays whichever environment `reset` names."""

from collections.abc import Mapping
from importlib.metadata import metadata
from itertools import product
from typing import Any

from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import Action, EnvironmentMetadata

from code_review_env.environments import spec_of
from code_review_env.environments.episodes.base import NO_EPISODE, BaseEnvironment
from code_review_env.environments.episodes.selection import parse_split, select
from code_review_env.errors import Conflict
from code_review_env.models import AnyObservation, EpisodeState, ResetOptions
from code_review_env.registry import DEFAULT_ENV, ENVS, Column
from code_review_env.tasks import Entry, Library
from code_review_env.tasks.field_types import SPLITS, EnvName

NAME = "code-review-env"

AnyEnvironment = BaseEnvironment[Any, Any]
ENVIRONMENTS: Column[type[AnyEnvironment]] = Column(lambda spec: spec.environment_type)


class CodeReviewEnvironment(Environment[Any, Any, EpisodeState]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, library: Library | None = None, default_env: EnvName = DEFAULT_ENV) -> None:
        super().__init__()
        self._library = library or Library()
        self._default_env = default_env
        self.running: AnyEnvironment | None = None

    @property
    def state(self) -> EpisodeState:
        return self.running.state if self.running else EpisodeState()

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, **kwargs: Any
    ) -> AnyObservation:
        return self.start(ResetOptions.parse({**kwargs, "seed": seed, "episode_id": episode_id}))

    def start(self, options: ResetOptions) -> AnyObservation:
        selection = select(self._library, options, self._default_env)
        environment = ENVIRONMENTS[selection.env](self._library)
        observation: AnyObservation = environment.start(selection, options)
        self.running = environment
        return observation

    def require_running(self) -> AnyEnvironment:
        if self.running is None:
            raise Conflict(NO_EPISODE)
        return self.running

    def step(
        self, action: Action | Mapping[str, Any], timeout_s: float | None = None, **kwargs: Any
    ) -> AnyObservation:
        observation: AnyObservation = self.require_running().step(action)
        return observation

    # OpenEnv's Task API. A split's full name is PACK/ENV/SPLIT.

    def list_splits(self) -> list[dict[str, Any]]:
        return [
            {"name": f"{pack}/{env}/{split}", "type": split, "num_tasks": len(entries)}
            for pack, env, split in product(self._library.names, ENVS, SPLITS)
            if (entries := self._library[pack].select(env, split=split))
        ]

    def num_tasks(self, split: str) -> int:
        return len(self._split(split)[1])

    def list_tasks(self, split: str) -> list[dict[str, Any]]:
        return self.get_task_range(split)

    def get_task(self, split: str, index: int) -> dict[str, Any]:
        if not 0 <= index < self.num_tasks(split):
            raise IndexError(index)
        return self.get_task_range(split, index, index + 1)[0]

    def get_task_range(
        self, split: str, start: int | None = None, stop: int | None = None
    ) -> list[dict[str, Any]]:
        pack, entries = self._split(split)
        return [{**entries[i].listing(pack), "index": i} for i in range(len(entries))[start:stop]]

    def _split(self, name: str) -> tuple[str, list[Entry]]:
        pack, env, split = parse_split(name)
        env = env or self._default_env
        pack = pack or spec_of(env).default_pack
        return pack, self._library[pack].select(env, split=split)

    def get_metadata(self) -> EnvironmentMetadata:
        project = metadata(NAME)
        return EnvironmentMetadata(
            name=NAME, description=project["Summary"], version=project["Version"]
        )
