"""A row of the table of environments: all that is known of one outside an episode."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from code_review_env.environments.blind.auditing import Row
from code_review_env.moved import keep_old_method
from code_review_env.registry import Trajectory
from code_review_env.sandbox import SANDBOX
from code_review_env.tasks import Entry, Pack, Task
from code_review_env.tasks.field_types import DIFFICULTIES, DifficultyOrAll, Split

if TYPE_CHECKING:
    from code_review_env.environments.episodes.base import BaseEnvironment

TaskT = TypeVar("TaskT", bound=Task)
Figures = dict[str, Any]


@dataclass
class Checked:
    task_id: str
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unproven: bool = False


class Facts(NamedTuple):
    """A task's answer in outline. A run records it, so that its report needs no pack."""

    label: str | None = None
    weakness: str | None = None


class Report(ABC):
    """An environment's own part of `report`. Its figures stand under the environment's name."""

    template: Path  # a section of the HTML page
    episode_template: Path | None = None  # stands beside each transcript, and is given `view`

    @abstractmethod
    def figures(self, played: Sequence[tuple[Any, Any]]) -> Figures:
        """Of a run's scored episodes, each after its task's facts."""

    @abstractmethod
    def lines(self, figures: Figures) -> Iterator[str]: ...

    def table(self, figures: Figures) -> list[list[str]]:
        """To print below the lines. The first row and the first column are headings."""
        return []

    def view(self, task: Any, episode: Any) -> Mapping[str, Any] | None:
        """What `episode_template` shows of an episode, scored or not. It has a `title`."""
        return None


class Spec(ABC, Generic[TaskT]):
    name: str
    task_type: type[TaskT]
    default_pack = "classic"
    example_action: Mapping[str, Any] = {}  # for the API's reference
    runs_code = True  # in an episode
    comes_beside: str | None = None  # the one that a pack with tasks of both is taken to be for
    report: Report | None = None
    page: str | None = None  # its `Page`, as "module:name", since that imports OpenEnv

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        keep_old_method(cls, "prove_sandbox", "self_test_sandbox")

    @abstractmethod
    def load_environment(self) -> "type[BaseEnvironment[Any, Any]]":
        """Imports the rules, and with them OpenEnv, which takes seconds."""

    @abstractmethod
    def check(self, task: TaskT, result: Checked) -> None:
        """Proves a task by playing it through the real graders, and notes what is wrong."""

    @abstractmethod
    def episode_score(self, trajectory: Trajectory) -> float: ...

    @abstractmethod
    def payment(self, trajectory: Trajectory) -> float:
        """The one payment of `reward_mode="train"`, from 0 to 1."""

    @abstractmethod
    def describe(self, task: TaskT) -> str:
        """For a list of tasks. It holds only what the first observation would show."""

    @cached_property
    def environment_type(self) -> "type[BaseEnvironment[Any, Any]]":
        return self.load_environment()

    def grade(self, trajectory: Trajectory, difficulty: str) -> float:
        """What the episode grader of that difficulty gives, before it clamps."""
        if trajectory.get("episode_score") is not None:
            return float(trajectory["episode_score"])
        return self.episode_score(trajectory) if trajectory.get("rewards") else 0.0

    def self_test_sandbox(self) -> None:
        """Raises SandboxError unless this machine can confine the environment's code."""
        SANDBOX.self_test()

    prove_sandbox = self_test_sandbox  # its released name

    def prepare(self, pack: Pack) -> None:
        """Gets ready, as a user's pack is opened, what no episode should wait for."""

    def draw(
        self, pack: Pack, difficulty: DifficultyOrAll, split: Split | None, rng: random.Random
    ) -> list[Entry]:
        """The tasks of one episode. At least one matches."""
        return [rng.choice(pack.select(self.name, difficulty, split))]

    def baseline_episodes(
        self, pack: Pack, difficulty: DifficultyOrAll
    ) -> dict[str, Mapping[str, Any]]:
        """What `demo` and `inference.py` play: each episode's arguments for `reset`, by name."""
        entries = pack.select(self.name, difficulty)
        in_order = sorted(entries, key=lambda e: (*DIFFICULTIES, "all").index(e.difficulty))
        return {e.id: {"task_id": e.id, "difficulty": difficulty} for e in in_order}

    def facts(self, task: TaskT) -> Facts:
        return Facts()

    def audit(self, pack: Pack) -> Iterator[Row]:
        """What policies that don't understand code earn. The pack has tasks of this environment."""
        return iter(())

    def blind_payments(self, entries: Sequence[Entry]) -> dict[str, float]:
        """The mean payment on these tasks of each blind policy that needs no fitting."""
        return {"no answer": 0.0}

    def blind_floor(self, entries: Sequence[Entry]) -> tuple[str, float]:
        return max(self.blind_payments(entries).items(), key=lambda item: item[1])
