"""Plays the classic pack and prints the lines that other programs parse."""

import sys
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from code_review_env.environments import spec_of
from code_review_env.evaluation.agents import Agent
from code_review_env.evaluation.episodes import connect, play
from code_review_env.formatting import printable
from code_review_env.graders import train_payment
from code_review_env.graders.episodes import clamp


async def run_baseline(
    agent: Agent, model: str, url: str | None, episodes: Mapping[str, Mapping[str, Any]]
) -> bool:
    """Whether every episode was played to its end."""
    scores = {
        name: await _play_and_log(agent, model, url, name, options)
        for name, options in episodes.items()
    }
    printed = {name: clamp(score or 0) for name, score in scores.items()}
    _say("=== BASELINE SCORES ===")
    for name, score in printed.items():
        _say(f"{name}: {score:.2f}")
    _say(f"Average: {fmean(printed.values()):.2f}")
    return None not in scores.values()


async def _play_and_log(
    agent: Agent, model: str, url: str | None, name: str, options: Mapping[str, Any]
) -> float | None:
    _say(f"[START] task={name} env=code-review-env model={model}")
    rewards: list[str] = []
    score, success = None, False

    def log_step(action: str, reward: float, done: bool, error: str = "null") -> None:
        rewards.append(f"{clamp(reward):.2f}")
        _say(
            f"[STEP] step={len(rewards)} action={action} reward={rewards[-1]} "
            f"done={str(done).lower()} error={error}"
        )

    try:
        async with connect(url) as env:
            async for seen, answer, result in play(env, agent, options):
                action = spec_of(seen.env).environment_type.action_name(answer.action)
                log_step(action, result.reward or 0, result.done)
            state = await env.state()
        score, success = state.episode_score, train_payment(state.model_dump()) == 1
    except Exception as error:
        reason = str(error) or type(error).__name__
        log_step("none", 0, True, reason)
        print(f"{name} was not scored: {printable(reason)}", file=sys.stderr)
    finally:
        _say(
            f"[END] success={str(success).lower()} steps={len(rewards)} "
            f"score={clamp(score or 0):.2f} rewards={','.join(rewards)}"
        )
    return score


def _say(line: str) -> None:
    print(printable(line), flush=True)
