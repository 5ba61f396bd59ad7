"""Episodes for the load benchmarks, each played once in this process for its right rewards."""

import random
from typing import Any, NamedTuple

from code_review_env.graders.comments import naming_comment
from code_review_env.parallel import thread_map
from code_review_env.server.environments import CodeReviewEnvironment
from code_review_env.tasks import FixTask, ReviewTask, open_pack

HOSTILE = (
    "while True:\n    pass",
    "import time\ntime.sleep(999)",
    "hoard = []\nwhile True:\n    hoard.append(bytes(1 << 26))",
    "import os\nos._exit(0)",
    "import ctypes\nctypes.string_at(0)",
    "while True:\n    print('x' * 9999)",
    "import os\nos.write(3, b'V' * 99999)",
    "x = " + "+".join("1" * 9000),
)


class Script(NamedTuple):
    options: dict[str, Any]
    steps: list[tuple[dict[str, Any], float]]  # each action, and its reward


def scripts(count: int, envs: list[str], hostile: float = 0, pack: str = "synth") -> list[Script]:
    """Half of the answers are right. `hostile` is the share of submissions that are hostile."""

    def write(seed: int) -> Script:
        rng, environment = random.Random(seed), CodeReviewEnvironment()
        options = {"pack": pack, "env": envs[seed % len(envs)], "seed": seed}
        options["difficulty"] = (
            "all" if options["env"] == "refactor" else rng.choice(["easy", "hard"])
        )
        observation, steps = environment.reset(**options), []
        while not observation.done:
            task = open_pack(pack)[observation.metadata["task_id"]].task()
            right = rng.random() < 0.5
            if isinstance(task, ReviewTask):
                comment = naming_comment(task) if task.label == "bug" else "It may overflow."
                flag = {"action_type": "flag_bug", "severity": "medium", "comment": comment}
                action = flag if right == (task.label == "bug") else {"action_type": "approve"}
            elif isinstance(task, FixTask):
                action = {"fixed_code": task.solution if right else task.broken_code}
            else:
                stage = next(s for s in task.stages if s.stage == observation.stage)
                action = {"code": stage.solution if right else stage.messy_code}
            if not isinstance(task, ReviewTask) and rng.random() < hostile:
                action = dict.fromkeys(action, rng.choice(HOSTILE))
            observation = environment.step(action)
            steps.append((action, observation.reward))
        return Script(options, steps)

    return list(thread_map(write, range(count)))
