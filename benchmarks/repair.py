"""Measures `repair` on a mined or imported pack of your choice.

uv run python benchmarks/repair.py [speed] [rewards] [sessions] [--pack FOLDER] [--tasks N]
"""

import argparse
import asyncio
import json
import random
import statistics
from collections import defaultdict
from functools import partial
from itertools import cycle, islice

from harness import chosen_parts, footprint, seconds
from runners import bare

from code_review_env.graders.repair import grade_repair, real_fix
from code_review_env.parallel import thread_map
from code_review_env.repositories.edits import tree_diff
from code_review_env.sandbox.common.results import function_of
from code_review_env.tasks import open_pack
from code_review_env.tasks.workspaces import workspace_at

SESSIONS, REPEATS = 64, 3


def sample(arguments) -> list:
    entries = open_pack(arguments.pack).select("repair")
    drawn = random.Random(0).sample(list(entries), min(arguments.tasks, len(entries)))
    return [entry.task() for entry in drawn]


def commented(files: dict, number: int) -> dict:
    """So that no run is of a tree that has been seen."""
    return {
        path: data + b"\n# %d\n" % number if data and path.endswith(".py") else data
        for path, data in files.items()
    }


def useless(task) -> dict:
    base = task.stored_tree("base")
    return commented({path: base.get(path) for path in real_fix(task)}, 0)


def speed(arguments) -> None:
    """Grading new right patches, against the same tests under pytest in a bare bubblewrap."""
    ratios = defaultdict(list)
    for task in sample(arguments):
        if not task.python:
            raise SystemExit("speed needs a mined pack, whose tasks have packages of their own.")
        patches = [commented(real_fix(task), n) for n in range(2 + REPEATS)]
        first, _, *later = (seconds(partial(grade_repair, task, patch)) for patch in patches)
        tests = sorted(set(map(function_of, task.read_exam().names)))
        theirs = bare(workspace_at(task, task.stored_tree("mended")), tests)[1]
        ratios[f"{task.runner}, a task's first patch"].append(first / theirs)
        ratios[f"{task.runner}, its later ones"].append(statistics.median(later) / theirs)
    for kind, own in ratios.items():
        spread = f"{min(own):.2f} to {max(own):.2f}"
        print(f"{kind}, {len(own)} tasks: {statistics.median(own):.2f}x bare pytest ({spread})")


def rewards(arguments) -> None:
    def is_right(task) -> bool:
        patches = [real_fix(task), useless(task)] * times
        return [grade_repair(task, edits).reward for edits in patches] == [1, 0] * times

    tasks, times = sample(arguments), arguments.times
    wrong = [task.id for task, right in zip(tasks, thread_map(is_right, tasks)) if not right]
    print(f"{len(tasks)} tasks, {times} times each: {len(wrong)} with a wrong reward", *wrong)


def sessions(arguments) -> None:
    """Each searches and submits, all at the same time. Every second patch is useless."""
    from load import OURS, running  # which imports OpenEnv
    from websockets.asyncio.client import connect

    name, peak = open_pack(arguments.pack).name, 0

    async def is_paid_right(url: str, task, fixes: bool) -> bool:
        base = task.stored_tree("base")
        patch = tree_diff(base, base.with_files(real_fix(task) if fixes else useless(task)))
        calls = {"search": {"pattern": "def "}, "submit_patch": {"patch": patch}}
        steps = [("step", {"tool": tool, "arguments": given}) for tool, given in calls.items()]
        async with connect(url, proxy=None, ping_timeout=None, open_timeout=120) as link:
            for kind, data in [("reset", {"pack": name, "task_id": task.id}), *steps]:
                await link.send(json.dumps({"type": kind, "data": data}))
                answer = json.loads(await link.recv())
        return answer["data"].get("reward") == fixes

    async def play_all(server) -> list[bool]:
        nonlocal peak
        url, tasks = server.url.replace("http", "ws") + "/ws", cycle(sample(arguments))
        plays = (is_paid_right(url, t, n % 2) for n, t in enumerate(islice(tasks, SESSIONS)))
        playing = asyncio.gather(*plays)
        while not (await asyncio.wait([playing], timeout=0.5))[0]:
            peak = max(peak, (await asyncio.to_thread(footprint, server.process.pid))["MB"])
        return playing.result()

    with running(*OURS, *["--pack", arguments.pack] * (arguments.pack != "projects")) as server:
        right = asyncio.run(play_all(server))
    print(f"{SESSIONS} sessions: {right.count(False)} wrong rewards, at most {peak} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pack", default="projects")
    parser.add_argument("--tasks", type=int, default=20)
    parser.add_argument("--times", type=int, default=REPEATS, help="for `rewards`")
    parts, arguments = chosen_parts(parser, speed, rewards, sessions)
    for part in parts:
        part(arguments)


if __name__ == "__main__":
    main()
