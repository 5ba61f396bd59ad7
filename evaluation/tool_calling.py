"""Plays an episode with an endpoint's native tool calls."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any

from code_review_env.environments.episodes.answers import read_answer
from code_review_env.environments.episodes.tools import Tool
from code_review_env.errors import UserError
from code_review_env.evaluation.agents import ContextFull, ModelAgent, ModelCallFailed
from code_review_env.evaluation.playthrough import Playthrough, arguments_of
from code_review_env.evaluation.replies import REFUSED_CALL, Reply
from code_review_env.evaluation.runs import Call, Message, Slip
from code_review_env.evaluation.truncation import TokenCounts

MOST_IDLE_TURNS = 3  # in a row, that take no step
_NO_CALL: tuple[Slip, str] = "no_call", "That was neither a call of a tool nor an answer."
# By the finish_reason. What such a turn holds was not meant as the answer.
_BROKEN_TURNS: dict[str, tuple[Slip, str]] = {
    "length": ("no_call", "That was cut off for its length, before any call."),
    REFUSED_CALL: ("malformed_arguments", "That call was malformed."),
}


async def play_with_tools(agent: ModelAgent, game: Playthrough) -> None:
    tools = [declaration(tool) for tool in game.rules.tools]
    history: list[dict[str, Any]] = [{"role": "user", "content": game.begin_with_tools()}]
    idle_turns, counts = 0, TokenCounts()
    while not game.ending:
        try:
            reply, spent = await agent.reply_to(history, tools, counts)
        except ContextFull as error:
            if len(history) == 1:
                raise ModelCallFailed(f"The first prompt is too long. {error}") from None
            return await game.give_up("context_full")
        game.spend(spent)
        steps, calls = len(game.steps), list(_with_distinct_ids(reply, game))
        game.transcript.append(
            Message(role="assistant", content=reply.text, reasoning=reply.reasoning, calls=calls)
        )
        history.append(_as_sent_back(reply, calls))
        for call in calls:
            answer = await game.call(call)
            history.append({"role": "tool", "tool_call_id": call.id, "content": answer.content})
        if not calls:
            history.append({"role": "user", "content": await _answer_to_text(reply, game)})
        idle_turns = idle_turns + 1 if len(game.steps) == steps else 0
        if idle_turns == MOST_IDLE_TURNS:
            await game.give_up("no_answer")


async def _answer_to_text(reply: Reply, game: Playthrough) -> str:
    """An answer that is written out counts as it would in a run without tools."""
    broken = _BROKEN_TURNS.get(reply.finish_reason)
    if not broken and (answer := read_answer(game.seen.env, reply.text, game.seen)).readable:
        await game.take(answer)
        message = Message(role="user", content=game.rules.tool_reply(game.seen))
    else:
        slip, complaint = broken or _NO_CALL
        reminder = f"{complaint} {game.rules.tool_instruction}".rstrip()
        message = Message(role="user", content=reminder, slip=slip)
    game.transcript.append(message)
    return message.content


def declaration(tool: type[Tool]) -> dict[str, Any]:
    about = {"name": tool.name, "description": tool.description()}
    return {"type": "function", "function": about | {"parameters": tool.input_schema()}}


def _with_distinct_ids(reply: Reply, game: Playthrough) -> Iterator[Call]:
    """Some endpoints give none, or the same one each time. Mistral's must be nine characters."""
    used = {"", *(call.id for message in game.transcript for call in message.calls)}
    spare = (id_ for n in count() if (id_ := f"call{n:05}") not in used)
    for call in reply.calls:
        call = call.model_copy(update={"id": next(spare)}) if call.id in used else call
        used.add(call.id)
        yield call


def _as_sent_back(reply: Reply, calls: list[Call]) -> dict[str, Any]:
    own, *of_calls = reply.echoes
    made = [
        {"id": call.id, "type": "function", "function": _well_formed(call), **echo}
        for call, echo in zip(calls, of_calls)
    ]
    # Some endpoints refuse a message with nothing in it.
    content = reply.text or (None if made else "...")
    return {
        "role": "assistant",
        "content": content,
        **own,
        **({"tool_calls": made} if made else {}),
    }


def _well_formed(call: Call) -> dict[str, str]:
    """Endpoints parse the history, and would refuse every later turn for this one's mistake."""
    name = call.name if call.name.isascii() and call.name.isidentifier() else "unknown"
    try:
        arguments = arguments_of(call)
    except UserError:
        return {"name": name, "arguments": "{}"}
    is_plain = call.arguments.lstrip().startswith("{")
    return {"name": name, "arguments": call.arguments if is_plain else json.dumps(arguments)}
