"""What every episode does: start, refuse bad steps, keep the record, and pay."""

import uuid
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import Action

from code_review_env.environments.episodes.answers import read_answer
from code_review_env.environments.episodes.selection import Selection, select
from code_review_env.environments.episodes.text_action import text_of
from code_review_env.environments.episodes.tools import Cost, Tool
from code_review_env.errors import Conflict, UserError, unknown
from code_review_env.graders import episode_score, train_payment
from code_review_env.models import EpisodeObservation, EpisodeState, ResetOptions, parse_action
from code_review_env.tasks import Library
from code_review_env.tasks.disputes import Dispute
from code_review_env.tasks.field_types import EnvName

NO_EPISODE = "There is no episode yet. Call reset first."
NO_MORE_CALLS = "The episode is over. Call no more tools."
MISTAKE = "Error: "  # begins the reply to a call that the model got wrong

ActionT = TypeVar("ActionT", bound=Action)
ObservationT = TypeVar("ObservationT", bound=EpisodeObservation)


class StepOutcome(NamedTuple):
    reward: float | None  # None for a step that pays nothing, such as reading a file
    feedback: str
    record: dict[str, Any]  # for `state.history`
    done: bool
    status: str | None = None  # of the code that was graded, for `/metrics`


class BaseEnvironment(Environment[Any, Any, EpisodeState], Generic[ActionT, ObservationT]):
    SUPPORTS_CONCURRENT_SESSIONS = True
    name: ClassVar[EnvName]
    action_type: type[ActionT]
    observation_type: type[ObservationT]
    tools: ClassVar[Sequence[type[Tool]]]
    # Follows the prompt for a model that answers by calling tools.
    tool_instruction: ClassVar[str] = ""
    # Whether its tools show more than the prompt does, so that a model should get them unasked.
    is_explored: ClassVar[bool] = False

    outcome: StepOutcome | None = None  # of the last step
    disputes: Sequence[Dispute] = ()  # of the episode, once it is done

    @classmethod
    @abstractmethod
    def read_action(cls, said: str, seen: ObservationT | None = None) -> tuple[ActionT, bool]:
        """The action in a model's answer to `seen`, and whether there was one to read."""

    @classmethod
    @abstractmethod
    def rule_action(cls, seen: ObservationT) -> ActionT:
        """What the rule-based agent does. Like any agent, it sees only the observation."""

    @classmethod
    @abstractmethod
    def action_name(cls, action: ActionT) -> str:
        """One word for a log line."""

    @classmethod
    def tool(cls, name: str) -> type[Tool]:
        for tool in cls.tools:
            if tool.name == name:
                return tool
        raise UserError(unknown("tool", name, (tool.name for tool in cls.tools)))

    @classmethod
    def tool_action(cls, name: str, arguments: Mapping[str, Any]) -> ActionT:
        """The action that a call stands for. Raises UserError if it stands for none."""
        action: ActionT = parse_action(cls.name, cls.tool(name).action(arguments))
        return action

    @classmethod
    def tool_prompt(cls, seen: ObservationT) -> str:
        return f"{seen.prompt}\n\n{cls.tool_instruction}".rstrip()

    @classmethod
    def tool_reply(cls, seen: ObservationT) -> str:
        """What a model reads after its call. By default not the feedback, which has the label."""
        return NO_MORE_CALLS

    def __init__(self, library: Library | None = None) -> None:
        super().__init__()
        self._library = library or Library()
        self._state = EpisodeState()

    @abstractmethod
    def cost(self, action: ActionT) -> Cost: ...

    @abstractmethod
    def _begin(self, selection: Selection) -> None: ...

    @abstractmethod
    def _play(self, action: ActionT) -> StepOutcome:
        """Changes nothing until grading, which may raise, is over."""

    @abstractmethod
    def _observe(self, **shared: Any) -> ObservationT: ...

    @property
    @abstractmethod
    def task_id(self) -> str: ...

    @property
    def state(self) -> EpisodeState:
        return self._state

    @property
    def seen(self) -> ObservationT:
        """What the next action answers: the last observation, without its reward."""
        return self._observation(None, self.outcome.feedback if self.outcome else "")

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
        self.outcome, self.disputes = None, ()
        self._begin(selection)
        return self._observation(reward=None, feedback="")

    def accept(self, action: Action | Mapping[str, Any]) -> ActionT:
        """The action as this environment's type. Raises UserError unless it can be taken now."""
        if self._state.env is None:
            raise Conflict(NO_EPISODE)
        if self._state.done:
            raise Conflict("The episode is done. Call reset to start another.")
        if (text := text_of(action, self.action_type)) is not None:
            action = read_answer(self.name, text, self.seen).action
        accepted: ActionT = parse_action(self.name, action)
        return accepted

    def step(
        self, action: ActionT | Mapping[str, Any], timeout_s: float | None = None, **kwargs: Any
    ) -> ObservationT:
        self.outcome = outcome = self._play(self.accept(action))
        state, reward = self._state, outcome.reward or 0.0
        update: dict[str, Any] = {
            "step_count": state.step_count + 1,
            "rewards": [*state.rewards, reward],
            "history": [*state.history, outcome.record],
            "done": outcome.done,
        }
        trajectory = {**vars(state), **update}
        if outcome.done:
            update["episode_score"] = episode_score(trajectory)
        self._state = state.model_copy(update=update)
        if state.reward_mode == "train":
            reward = train_payment(trajectory) if outcome.done else 0.0
        return self._observation(reward, outcome.feedback)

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
