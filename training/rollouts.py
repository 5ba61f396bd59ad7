"""Episodes for TRL's `environment_factory`.

TRL gives the model every public method but `reset` and `get_reward` as a tool, described by its
signature and docstring. Those methods are made from the environment's tools, so add no other.
"""

import inspect
import json
from collections.abc import Callable, Mapping
from functools import cache
from types import GenericAlias
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from code_review_env.environments.episodes.answers import read_answer
from code_review_env.environments.episodes.base import NO_MORE_CALLS
from code_review_env.environments.episodes.dispatcher import ENVIRONMENTS, CodeReviewEnvironment
from code_review_env.environments.episodes.tools import Tool
from code_review_env.errors import Conflict, UserError
from code_review_env.graders import train_payment
from code_review_env.models import AnyObservation

Start = Callable[[str, str], tuple[CodeReviewEnvironment, AnyObservation]]
Pay = Callable[[CodeReviewEnvironment], float | None]  # None leaves the episode out of the loss


def _train_payment(environment: CodeReviewEnvironment) -> float:
    state = environment.state
    return train_payment(state.model_dump()) if state.rewards else 0.0


class Rollout:
    def __init__(self, start: Start, pay: Pay = _train_payment) -> None:
        self._start, self._pay = start, pay
        self._environment = CodeReviewEnvironment()
        self._fault: Exception | None = None
        self._paid_for_calls: float | None = None  # set once the closing text has been read

    def reset(self, *, task_id: str, difficulty: str = "all", **other_columns: object) -> str:
        """Starts the row's task. TRL adds the text that this returns to the row's prompt."""
        self._environment, _ = self._start(task_id, difficulty)
        self._fault = self._paid_for_calls = None
        return f"\n\n{self._environment.require_running().tool_instruction}"

    def get_reward(self) -> float | None:
        """The `train` payment for the calls so far. With no answer, that is 0."""
        if self._fault:
            raise self._fault
        payment = self._pay(self._environment)
        return payment if payment is None or self._paid_for_calls is None else self._paid_for_calls

    def _call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        running = self._environment.require_running()
        if running.state.done:
            raise Conflict(NO_MORE_CALLS)
        try:
            return running.tool_reply(running.step(running.tool(tool).action(arguments)))
        except UserError:
            raise
        except Exception as fault:
            # TRL shows a tool's error to the model and goes on, so `get_reward` raises it again.
            self._fault = fault
            raise RuntimeError("The answer could not be graded.") from fault


def pay_for_text(rollout: Rollout, text: str) -> float | None:
    """What an answer that was written out, as a last step, adds to the rollout's `get_reward`."""
    for_calls, running = rollout.get_reward(), rollout._environment.require_running()
    if rollout._paid_for_calls is None and not running.state.done:
        answer = read_answer(running.name, text, running.seen)
        if answer.readable:
            running.step(answer.action)
    rollout._paid_for_calls = for_calls or 0.0
    in_all = rollout._pay(rollout._environment)
    return None if in_all is None else in_all - rollout._paid_for_calls


def new_rollout(env: str, start: Start, pay: Pay = _train_payment) -> Rollout:
    return rollout_type(ENVIRONMENTS[env])(start, pay)


@cache
def rollout_type(environment: Any) -> type[Rollout]:
    methods = {tool.name: _as_method(tool) for tool in environment.tools}
    return type(f"{environment.name.title()}Rollout", (Rollout,), methods)


def _as_method(tool: type[Tool]) -> Callable[..., str]:
    fields = tool.model_fields

    def method(self: Rollout, *values: Any, **named: Any) -> str:
        return self._call(tool.name, {**dict(zip(fields, values)), **named})

    kind, no_default = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
    parameters = [
        inspect.Parameter(
            name,
            kind,
            default=no_default if f.is_required() else f.default,
            annotation=_plain(f.annotation),
        )
        for name, f in fields.items()
    ]
    schemas = tool.input_schema()["properties"]
    described = "".join(f"\n    {name}: {_described(schemas[name])}" for name in fields)
    method.__name__ = method.__qualname__ = tool.name
    method.__doc__ = tool.description() + (f"\n\nArgs:{described}" if fields else "")
    method.__annotations__ = {**{p.name: p.annotation for p in parameters}, "return": str}
    vars(method)["__signature__"] = inspect.Signature(
        [inspect.Parameter("self", kind), *parameters], return_annotation=str
    )
    return method


def _described(schema: Mapping[str, Any]) -> str:
    """The fields of a model, which its plain type loses, go into the description."""
    about, inner = schema.get("description", ""), schema.get("items", schema)
    if "properties" not in inner:
        return str(about)
    whose = "Its" if inner is schema else "Each one's"
    return f"{about} {whose} JSON Schema: {json.dumps(inner)}"


def _plain(annotation: Any) -> Any:
    """transformers can describe a dict, but no model."""
    if get_origin(annotation) is list:
        return GenericAlias(list, _plain(get_args(annotation)[0]))
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return dict if is_model else annotation
