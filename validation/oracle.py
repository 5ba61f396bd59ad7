#!/usr/bin/env python3
"""Shows that the top reward can be earned: plays each classic `fix` task's own solution."""

import argparse
import sys

from code_review_env import CodeFixAction, CodeReviewEnv
from code_review_env.tasks import FixTask, open_pack


def lowest_reward(url: str) -> float:
    rewards = []
    with CodeReviewEnv(base_url=url).sync() as env:
        for entry in open_pack("classic").select("fix"):
            task = entry.task_as(FixTask)
            env.reset(env="fix", pack="classic", task_id=task.id)
            rewards.append(env.step(CodeFixAction(fixed_code=task.solution)).reward or 0.0)
    return min(rewards)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", nargs="?", default="http://127.0.0.1:8000")
    reward = lowest_reward(parser.parse_args().url)
    print(reward)
    sys.exit(reward < 1)
