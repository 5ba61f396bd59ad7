"""`serve` and `demo`."""

import argparse
from typing import Any

from code_review_env.commands import add_command, add_task_filters
from code_review_env.registry import ENVS


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "serve", serve)
    parser.add_argument("--host", help="default: 127.0.0.1")
    parser.add_argument("--port", type=int, help="default: PORT, or 7860")
    parser.add_argument("--pack", action="append", metavar="PATH", help="load it too; repeatable")
    parser.add_argument("--env", type=str.lower, choices=ENVS, help="what a bare reset plays")
    parser.add_argument(
        "--disputes", metavar="FILE", help="append disputed findings to it, for vet"
    )

    add_episode_filters(add_command(commands, "demo", demo))


def add_episode_filters(parser: argparse.ArgumentParser) -> None:
    add_task_filters(parser)
    parser.add_argument("--task", help="a task's id, or a review episode: easy, medium or hard")


def serve(arguments: argparse.Namespace) -> int:
    """Run the server."""
    from code_review_env.server.settings import Settings

    settings = Settings.load(
        host=arguments.host,
        port=arguments.port,
        default=arguments.env,
        disputes=getattr(arguments, "disputes", None),
    )
    packs = tuple(dict.fromkeys([*settings.packs, *(arguments.pack or ())]))

    from code_review_env.server import running

    running.serve(settings.model_copy(update={"packs": packs}))
    return 0


def demo(arguments: argparse.Namespace) -> int:
    """Watch the rule-based agent play every environment, with no key and no server."""
    import asyncio

    from code_review_env.evaluation.baseline import run_baseline
    from code_review_env.evaluation.episodes import classic_episodes
    from code_review_env.evaluation.rules import RuleAgent

    episodes = classic_episodes(arguments.env, arguments.difficulty, arguments.task, every_env=True)
    return 0 if asyncio.run(run_baseline(RuleAgent(), "rules", None, episodes)) else 1
