"""A run's episodes as conversations, in the form that TRL's `SFTTrainer` takes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from code_review_env.environments import spec_of
from code_review_env.errors import UserError
from code_review_env.evaluation.playthrough import arguments_of
from code_review_env.evaluation.runs import Call, Episode, Message, Run
from code_review_env.evaluation.tool_calling import declaration


def conversations(run: Run, min_reward: float = 0) -> Iterator[dict[str, Any]]:
    """Of each scored episode. One with no tools gives a row for each answer, which saw no other."""
    for episode in run.scored:
        assert episode.score is not None
        if episode.score < min_reward:
            continue
        task = run.header.tasks[episode.task_id]
        tools = spec_of(task.env).environment_type.tools if episode.transcript else ()
        about = {"task_id": episode.task_id, "env": task.env, "reward": episode.score}
        for messages in _dialogues(episode):
            yield {"messages": messages, "tools": list(map(declaration, tools)), **about}


def _dialogues(episode: Episode) -> Iterator[list[dict[str, Any]]]:
    if not episode.transcript:
        for step in episode.steps:
            answer = {"role": "assistant", "content": step.answer or json.dumps(step.action)}
            yield [{"role": "user", "content": step.prompt}, answer]
        return
    names = {call.id: call.name for message in episode.transcript for call in message.calls}
    said = [n for n, message in enumerate(episode.transcript) if message.role == "assistant"]
    # What follows the agent's last turn is not learned from, and may hold the label.
    if said:
        yield [_message(message, names) for message in episode.transcript[: said[-1] + 1]]


def _message(message: Message, names: dict[str, str]) -> dict[str, Any]:
    fields: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.reasoning:
        fields["reasoning_content"] = message.reasoning
    if message.calls:
        fields["tool_calls"] = list(map(_call, message.calls))
    if message.call_id:
        fields |= {"name": names.get(message.call_id, ""), "tool_call_id": message.call_id}
    return fields


def _call(call: Call) -> dict[str, Any]:
    """A chat template takes the arguments as an object, and not as JSON text."""
    arguments = {}
    with suppress(UserError):
        arguments = arguments_of(call)
    return {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
    }
