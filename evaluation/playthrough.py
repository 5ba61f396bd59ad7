"""One episode as an agent plays it, and all that a run keeps of it."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic_core import from_json

from code_review_env.environments import spec_of
from code_review_env.environments.episodes.answers import Answer, read_answer
from code_review_env.environments.episodes.base import MISTAKE, NO_MORE_CALLS
from code_review_env.environments.episodes.text_prompt import text_prompt
from code_review_env.environments.episodes.tools import unquoted
from code_review_env.errors import UserError
from code_review_env.evaluation.episodes import Env
from code_review_env.evaluation.runs import Call, Ending, Message, Slip, Step
from code_review_env.models import AnyObservation, ToolAction

_KEPT_IN_STEPS = {"prompt", "feedback", "metadata", "reward"}


class Playthrough:
    """For one task at a time. A method that steps raises whatever the environment does."""

    def __init__(self, env: Env, first: AnyObservation, rules: Any = None) -> None:
        self._env, self.seen = env, first
        self.rules = rules or spec_of(first.env).environment_type
        self.steps: list[Step] = []
        self.transcript: list[Message] = []
        self.ending: Ending | None = None
        self.output = ""
        self._unbooked: dict[str, Any] = {}  # the cost of the turns since the last step

    def begin_with_tools(self) -> str:
        prompt = self.rules.tool_prompt(self.seen)
        self.transcript.append(Message(role="user", content=prompt))
        return prompt

    def spend(self, spent: Mapping[str, Any]) -> None:
        """What a call of the model took, which the next step will show."""
        self._unbooked = _added(self._unbooked, spent)

    async def take(self, answer: Answer) -> None:
        result = await self._env.step(answer.action)
        fields = _added(answer._asdict(), self._unbooked) | {
            "prompt": "" if self.transcript else text_prompt(self.seen),
            "answer": answer.text,
            "action": answer.action.model_dump(exclude={"metadata"}, exclude_none=True),
            "reward": result.reward or 0,
            "feedback": result.observation.feedback,
        }
        self.steps.append(Step.model_validate(fields))
        self.seen, self._unbooked = result.observation, {}
        if result.done:
            self.ending = "finished"

    async def take_as_call(self, answer: Answer) -> None:
        """A step of an agent that makes its own actions, kept with what the tool gave."""
        if not isinstance(action := answer.action, ToolAction):
            return await self.take(answer)
        if not self.transcript:
            self.transcript.append(Message(role="user", content=self.seen.prompt))
        id_ = f"call{len(self.steps):05}"
        call = Call(id=id_, name=action.tool, arguments=json.dumps(action.arguments))
        self.transcript.append(Message(role="assistant", content=answer.text, calls=[call]))
        await self.take(answer)
        reply = self.rules.tool_reply(self.seen)
        self.transcript.append(Message(role="tool", content=reply, call_id=id_))

    async def call(self, call: Call) -> Message:
        """Makes a call that the transcript ends with, and adds its answer."""
        if not (found := self._slip_in(call)):
            await self.take(Answer(self._action_of(call)))
        slip, reply = found or (None, self.rules.tool_reply(self.seen))
        self.transcript.append(Message(role="tool", content=reply, call_id=call.id, slip=slip))
        return self.transcript[-1]

    async def give_up(self, ending: Ending) -> None:
        """Tries that were graded stand. With none, the agent has given an empty answer."""
        if self.seen.done:
            return
        if self.rules.is_explored or not self.steps:
            await self.take(read_answer(self.seen.env, "", self.seen))
        self.ending = ending

    def record(self) -> dict[str, Any]:
        """The fields of an `Episode` that are not its score."""
        steps = list(self.steps)
        if steps and self._unbooked:
            steps[-1] = Step.model_validate(_added(dict(steps[-1]), self._unbooked))
        return {
            "steps": steps,
            "ending": self.ending,
            "transcript": self.transcript,
            "output": self.output,
            "last_observation": self.seen.model_dump(mode="json", exclude=_KEPT_IN_STEPS),
        }

    def _slip_in(self, call: Call) -> tuple[Slip, str] | None:
        slip: Slip = "after_the_end"
        try:
            if self.ending:
                raise UserError(NO_MORE_CALLS)
            slip = "unknown_tool"
            self.rules.tool(call.name)
            slip = "malformed_arguments"
            self._action_of(call)
        except UserError as error:
            return slip, f"{MISTAKE}{error}"
        return None

    def _action_of(self, call: Call) -> Any:
        return self.rules.tool_action(call.name, arguments_of(call))


def arguments_of(call: Call) -> dict[str, Any]:
    try:
        arguments = unquoted(from_json(call.arguments, allow_inf_nan=False), dict)
    except ValueError as error:
        raise UserError(f"The arguments are not JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise UserError("The arguments must be one JSON object.")
    return arguments


def _added(fields: Mapping[str, Any], spent: Mapping[str, Any]) -> dict[str, Any]:
    """Tokens add up, and a flag that any turn raised stays."""
    return {**fields} | {
        name: fields.get(name, 0) + value if name.endswith("tokens") else value
        for name, value in spent.items()
        if value
    }
