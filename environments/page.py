"""What an environment tells the playground, to get a tab there."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from code_review_env.models import EpisodeState
from code_review_env.tasks import Pack


class Step(NamedTuple):
    before: Any  # the observation that was answered
    action: dict[str, str]
    verdict: Any  # the environment's `verdict` afterwards


class Episode(Protocol):
    """A visitor's episode so far."""

    pack: Pack
    observation: Any
    steps: list[Step]

    @property
    def state(self) -> EpisodeState: ...


class Editor(NamedTuple):
    """Controls for an answer that is one file of code."""

    field: str  # of the action


class Form(NamedTuple):
    """Controls for an answer that is a choice, a text and the press of one button."""

    title: str
    choice_label: str
    choices: Sequence[str]
    first_choice: str
    text_label: str
    placeholder: str
    buttons: Mapping[str, str]  # labels, by name
    action: Callable[[str, str, str], dict[str, str]]  # from the button's name, choice and text


class Page(ABC):
    template: Path  # has the macros `status`, `task` and `result`
    title: str
    intro: str
    controls: Editor | Form
    first_difficulty = "easy"
    label_of_all = "all"  # in the list of tasks, for one that spans the difficulties

    @abstractmethod
    def values(self, episode: Episode, after_a_step: bool) -> dict[str, Any]:
        """For the template, and nothing that is hidden. It runs off the event loop."""

    def draft(self, episode: Episode) -> str:
        """The text to put in the controls."""
        return ""

    def needs_new_draft(self, episode: Episode) -> bool:
        """Whether the last step led on to something else to answer."""
        return False

    def difficulty(self, episode: Episode) -> str:
        return episode.state.difficulty

    def visitors_code(self, seen: Any) -> str:
        """What the rule-based agent would read, if a visitor may have written it."""
        return ""
