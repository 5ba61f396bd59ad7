"""Play the classic pack with a language model, against a running server.

Reads API_BASE_URL, MODEL_NAME, HF_TOKEN (or OPENAI_API_KEY) and ENV_URL.
"""

import argparse
import asyncio
import os

from code_review_env.cli import run
from code_review_env.commands.play import add_episode_filters
from code_review_env.commands.runs import add_max_tokens


def play(arguments: argparse.Namespace) -> int:
    from code_review_env.environments import specs
    from code_review_env.evaluation.agents import ModelAgent
    from code_review_env.evaluation.baseline import run_baseline
    from code_review_env.evaluation.episodes import classic_episodes
    from code_review_env.evaluation.parameters import default_max_tokens
    from code_review_env.tasks import open_pack

    episodes = classic_episodes(arguments.env, arguments.difficulty, arguments.task)
    packs = [open_pack(name) for name in {spec.default_pack for spec in specs()}]
    envs = (pack[name].env for pack in packs for name in episodes if name in pack)
    limit = default_max_tokens(envs) if arguments.is_default_limit else arguments.max_tokens
    agent = ModelAgent(max_tokens=limit, is_default_limit=arguments.is_default_limit)
    url = os.environ.get("ENV_URL") or "http://localhost:7860"

    async def play_all() -> bool:
        try:
            return await run_baseline(agent, agent.model, url, episodes)
        finally:
            await agent.close()

    return 0 if asyncio.run(play_all()) else 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_episode_filters(parser)
    add_max_tokens(parser)
    run(play, parser.parse_args())


if __name__ == "__main__":
    main()
