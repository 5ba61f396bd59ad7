"""What every episode does: start, refuse bad steps, keep the record, and pay."""

import uuid
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import Action

from code_review_env.errors import Conflict, UserError
from code_review_env.graders import episode_score, train_payment
from code_review_env.models import EpisodeObservation, EpisodeState, ResetOptions, parse_action
from code_review_env.server.environments.selection import Selection, select
from code_review_env.tasks import Library
from code_review_env.tasks.words import EnvName

TRIES = 5
NO_EPISODE = "There is no episode yet. Call reset first."

ActionT = TypeVar("ActionT", bound=Action)
ObservationT = TypeVar("ObservationT", bound=EpisodeObservation)


class Move(NamedTuple):
    reward: float
    feedback: str
    record: dict[str, Any]  # for `state.history`
    done: bool


class BaseEnvironment(Environment[Any, Any, EpisodeState], Generic[ActionT, ObservationT]):
    SUPPORTS_CONCURRENT_SESSIONS = True
    name: ClassVar[EnvName]

    def __init__(self, library: Library | None = None) -> None:
        super().__init__()
        self._library = library or Library()
        self._state = EpisodeState()

    @abstractmethod
    def _begin(self, selection: Selection) -> None: ...

    @abstractmethod
    def _play(self, action: ActionT) -> Move:
        """Changes nothing until grading, which may raise, is over."""

    @abstractmethod
    def _observe(self, **shared: Any) -> ObservationT: ...

    @property
    @abstractmethod
    def task_id(self) -> str: ...

    @property
    def state(self) -> EpisodeState:
        return self._state

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, **kwargs: Any
    ) -> ObservationT:
        given = {"env": self.name, **kwargs, "seed": seed, "episode_id": episode_id}
        options = ResetOptions.parse(given)
        return self.start(select(self._library, options, self.name), options)

    def start(self, selection: Selection, options: ResetOptions) -> ObservationT:
        if selection.env != self.name:
            raise UserError(f"This environment plays {self.name}, not {selection.env}.")
        self._digest = selection.pack.digest
        self._state = EpisodeState(
            episode_id=options.episode_id or uuid.uuid4().hex,
            env=self.name,
            pack=selection.pack.name,
            seed=selection.seed,
            difficulty=options.difficulty,
            reward_mode=options.reward_mode,
        )
        self._begin(selection)
        return self._observation(reward=None, feedback="")

    def step(
        self, action: ActionT | Mapping[str, Any], timeout_s: float | None = None, **kwargs: Any
    ) -> ObservationT:
        state = self._state
        if state.env is None:
            raise Conflict(NO_EPISODE)
        if state.done:
            raise Conflict("The episode is done. Call reset to start another.")
        move = self._play(parse_action(self.name, action))

        update: dict[str, Any] = {
            "step_count": state.step_count + 1,
            "rewards": [*state.rewards, move.reward],
            "history": [*state.history, move.record],
            "done": move.done,
        }
        trajectory = {**vars(state), **update}
        if move.done:
            update["episode_score"] = episode_score(trajectory)
        self._state = state.model_copy(update=update)
        if state.reward_mode == "train":
            return self._observation(train_payment(trajectory) if move.done else 0.0, move.feedback)
        return self._observation(move.reward, move.feedback)

    def _observation(self, reward: float | None, feedback: str) -> ObservationT:
        state = self._state
        return self._observe(
            reward=reward,
            feedback=feedback,
            done=state.done,
            episode_score=state.episode_score,
            metadata={
                "task_id": self.task_id,
                "episode_id": state.episode_id,
                "seed": state.seed,
                "pack_digest": self._digest,
            },
        )
