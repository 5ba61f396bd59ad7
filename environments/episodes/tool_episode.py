"""Episodes in which every step is a call of a tool, and most steps pay nothing."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, TypeVar

from openenv.core.env_server.types import Action
from pydantic import ValidationError

from code_review_env.environments.episodes.base import (
    MISTAKE,
    BaseEnvironment,
    ObservationT,
    StepOutcome,
)
from code_review_env.environments.episodes.tools import Cost, Tool
from code_review_env.errors import describe
from code_review_env.models import ToolAction

ToolActionT = TypeVar("ToolActionT", bound=ToolAction)


class Mistake(Exception):
    """The model's own, inside a call. It uses a step, and the model reads the message."""


class ToolEnvironment(BaseEnvironment[ToolActionT, ObservationT]):
    FORFEIT = "forfeit"  # no tool: an agent sends it when its model gave no readable answer

    is_explored = True
    most_steps: int
    result = ""  # of the last call, which each observation must have under this name

    @abstractmethod
    def _use(self, call: Tool) -> str | StepOutcome:
        """The tool's output, or the outcome of a call that pays. May raise Mistake."""

    @abstractmethod
    def _unanswered(self) -> StepOutcome:
        """The end of an episode that ran out of steps, or was forfeited."""

    @property
    def steps_left(self) -> int:
        return self.most_steps - self.state.step_count

    @classmethod
    def action_name(cls, action: ToolActionT) -> str:
        return action.tool

    def accept(self, action: Action | Mapping[str, Any]) -> ToolActionT:
        accepted = super().accept(action)
        if accepted.tool != self.FORFEIT:
            self.tool(accepted.tool)
        return accepted

    def cost(self, action: ToolActionT) -> Cost:
        return Cost.QUICK if action.tool == self.FORFEIT else self.tool(action.tool).cost

    @classmethod
    def tool_reply(cls, seen: ObservationT) -> str:
        return super().tool_reply(seen) if seen.done else str(dict(seen)["result"])

    def _play(self, action: ToolActionT) -> StepOutcome:
        try:
            used = (
                self._unanswered() if action.tool == self.FORFEIT else self._use(self._call(action))
            )
            if isinstance(used, str) and used.startswith(MISTAKE):
                used = f"\n{used}"  # what the code printed must not pass for a mistake in the call
        except Mistake as mistake:
            used = f"{MISTAKE}{mistake}"
        result = used if isinstance(used, str) else ""
        if isinstance(used, str):
            used = self._unanswered() if self.steps_left == 1 else StepOutcome(None, "", {}, False)
        self.result = result
        record = {"task_id": self.task_id, "tool": action.tool, **used.record}
        return used._replace(record=record)

    def _call(self, action: ToolActionT) -> Tool:
        tool = self.tool(action.tool)
        # Models write null for an argument that they mean to leave out.
        given = {name: value for name, value in action.arguments.items() if value is not None}
        try:
            return tool.model_validate(given)
        except ValidationError as error:
            takes = ", ".join(tool.model_fields) or "no arguments"
            raise Mistake(f"{describe(error)}. {tool.name} takes: {takes}.") from None
