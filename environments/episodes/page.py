"""What an environment tells the playground, to get a tab there."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from code_review_env.errors import NotFound, UserError
from code_review_env.models import EpisodeState
from code_review_env.tasks import Pack

# What a visitor has written: the fields of the tab's form, or whatever its own script keeps.
Draft = Mapping[str, Any]


class Step(NamedTuple):
    before: Any  # the observation that was answered
    action: dict[str, Any]
    verdict: Any  # the environment's `verdict` afterwards
    by_agent: bool = False


class Episode(Protocol):
    """A visitor's episode so far."""

    pack: Pack
    observation: Any
    steps: list[Step]

    @property
    def state(self) -> EpisodeState: ...


class Page(ABC):
    """`lingering` says that the visitor has not yet moved on from the last step's result."""

    # It has the macros `workspace`, which is the tab's frame, and `status`, `task` and `result`,
    # which fill it. A script or a style sheet of the same name is loaded with it.
    template: Path
    tab: str
    title: str
    intro: str
    is_first = False
    label_of_all = "all"  # in the list of tasks, for one that spans the difficulties
    first_difficulty = "easy"
    # More macros, which show what a visitor asks for without taking a step.
    asides: ClassVar[Sequence[str]] = ()
    queued_asides: ClassVar[Sequence[str]] = ()  # whose `aside_values` may run a visitor's code

    @abstractmethod
    def values(self, episode: Episode, lingering: bool) -> dict[str, Any]:
        """For the template, and nothing that is hidden. It runs off the event loop."""

    @abstractmethod
    def action(self, episode: Episode, draft: Draft, button: str) -> dict[str, Any]:
        """Raises UserError for a draft that would only waste a try."""

    def describe_part(self, task: Any, difficulty: str) -> str | None:
        """For the list of tasks: what one that spans the difficulties opens with at this one."""
        return None

    def starting_draft(self, episode: Episode) -> Draft:
        return {}

    def draft_of(self, action: Mapping[str, Any]) -> Draft | None:
        """If the agent's answer belongs in the controls."""
        return None

    def question(self, episode: Episode, lingering: bool) -> str:
        """Changes whenever there is something else to answer, which then gets a new draft."""
        return ""

    def later_task(self, episode: Episode, lingering: bool) -> str | None:
        """The task on the screen, if it is not the one that the episode's link opens."""
        return None

    def visitors_code(self, seen: Any) -> str:
        """What the rule-based agent would read, if a visitor may have written it."""
        return ""

    def aside_actions(self, name: str, asked: Draft) -> list[dict[str, Any]]:
        """Steps that an aside needs. They are taken in a copy of the episode."""
        return []

    def aside_values(self, episode: Episode, name: str, asked: Draft) -> dict[str, Any]:
        """The arguments of that macro. `episode` is the copy."""
        raise NotFound(f"There is no aside {name}.")


class EditorPage(Page):
    """For an answer that is one file of code."""

    field: str  # of the action

    @abstractmethod
    def starting_code(self, episode: Episode) -> str: ...

    def starting_draft(self, episode: Episode) -> Draft:
        return {"code": self.starting_code(episode)}

    def draft_of(self, action: Mapping[str, Any]) -> Draft:
        return {"code": action[self.field]}

    def action(self, episode: Episode, draft: Draft, button: str) -> dict[str, Any]:
        if not (code := str(draft.get("code", ""))).strip():
            raise UserError("The editor is empty, so no try was used.")
        if episode.steps and episode.steps[-1].action[self.field] == code:
            raise UserError("That is the code of the last try, so no other was used.")
        return {self.field: code}
