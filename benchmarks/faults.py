"""Plays `pr` on a real server while calls hang, or while its files vanish and its disk fills.

uv run python benchmarks/faults.py [hangs] [vanishing]

`vanishing` mounts a small file system to fill, and so needs root.
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import chosen_parts
from load import OURS, running
from websockets.asyncio.client import connect

from code_review_env.repositories import dependencies
from code_review_env.tasks import open_pack

SESSIONS, EPISODES, HANGING_SHARE, REVIEWS = 64, 3, 0.05, 500
HANGS = ("while True: pass", "import time\ntime.sleep(99)")
DEPENDENCY = "idna==3.10"


async def ask(link, kind: str, data: dict) -> dict:
    await link.send(json.dumps({"type": kind, "data": data}))
    return json.loads(await link.recv())["data"]


def link_to(server):
    url = server.url.replace("http", "ws") + "/ws"
    return connect(url, proxy=None, ping_timeout=None, open_timeout=120)


def review(task, reproducer=lambda defect: defect.witness) -> dict:
    findings = [
        {"path": d.path, "line": d.lines[0], "reproducer": reproducer(d)} for d in task.defects
    ]
    return {"tool": "submit", "arguments": {"verdict": "request_changes", "findings": findings}}


def faulty_tasks(pack, count: int) -> list:
    tasks = [task for entry in open_pack(pack) if (task := entry.task()).defects]
    return random.Random(0).sample(tasks, count)


def episode(task, rng: random.Random, share: float) -> Iterator[tuple[str, dict]]:
    """Each call with a name for its kind."""
    module = task.read_setup().module_of(task.defects[0].path)
    for _ in range(3):
        hangs = rng.random() < share
        pattern = r"(.*.*)*\d{9}" if hangs else r"def \w+"
        yield "hanging " * hangs + "search", {"tool": "search", "arguments": {"pattern": pattern}}
        hangs = rng.random() < share
        code = f"import {module}\n{rng.choice(HANGS) if hangs else 'print(1)'}"
        yield "hanging " * hangs + "run_python", {"tool": "run_python", "arguments": {"code": code}}
    if rng.random() < share:
        yield "hanging submit", review(task, lambda _: rng.choice(HANGS))
    else:
        yield "submit", review(task)


def hangs() -> None:
    """The same episodes with no call hanging, and with 5% of each tool's."""
    tasks = faulty_tasks("projects", 16)

    async def play(server, number: int, share: float, times: dict, wrong: Counter) -> None:
        rng = random.Random(number)
        async with link_to(server) as link:
            for task in rng.sample(tasks, EPISODES):
                await ask(link, "reset", {"pack": "projects", "task_id": task.id})
                for kind, action in episode(task, rng, share):
                    started = time.perf_counter()
                    answer = await ask(link, "step", action)
                    times[kind].append(time.perf_counter() - started)
                    wrong["errors"] += "reward" not in answer
                    wrong["wrong rewards"] += kind == "submit" and answer.get("reward", 1) != 1

    async def play_all(server, share: float) -> dict:
        times, wrong = defaultdict(list), Counter()
        await asyncio.gather(*(play(server, n, share, times, wrong) for n in range(SESSIONS)))
        print(f"{share:.0%} hanging: {sum(map(len, times.values()))} calls, {dict(wrong)}")
        return times

    with running(*OURS) as server:
        _, calm, hung = (asyncio.run(play_all(server, share)) for share in (0, 0, HANGING_SHARE))
    for tool in ("search", "run_python", "submit"):
        before, after = (statistics.median(times[tool]) for times in (calm, hung))
        print(f"median {tool}: {before:.2f} s, then {after:.2f} s: {after / before:.1f}x")
    print(f"longest submit: {max(hung['submit'] + hung['hanging submit']):.0f} s")


@contextmanager
def small_disk() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def wreck(disk: Path, original: Path, done: threading.Event, deeds: Counter) -> None:
    """One deed after another. The pack is put back and the disk freed, as an operator would."""
    rng = random.Random(0)
    while not done.wait(rng.uniform(0.1, 3)):
        place = rng.choice(["pack", "cache", "tmp", "disk"])
        deeds[place] += 1
        with suppress(OSError):
            if place == "disk":
                with (disk / "filler").open("wb") as filler:
                    os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(disk).free)
            elif rng.random() < 0.3:
                for entry in (disk / place).iterdir():
                    shutil.rmtree(entry, ignore_errors=True)
            else:
                for folder, _, names in os.walk(disk / place):
                    for name in (name for name in names if rng.random() < 0.2):
                        Path(folder, name).unlink(missing_ok=True)
        done.wait(0.2)
        (disk / "filler").unlink(missing_ok=True)
        if place == "pack":
            with suppress(OSError):
                shutil.copytree(original, disk / "pack", dirs_exist_ok=True)


def vanishing() -> None:
    """Right reviews, whose reproducers also import a dependency and write a file."""
    tasks = faulty_tasks("projects", 40)
    extra = "\nimport idna.uts46data, tempfile\ntempfile.TemporaryFile().write(bytes(99_999))\n"

    async def play(server, number: int, outcomes: Counter) -> None:
        async with link_to(server) as link:
            for task in random.Random(number).choices(tasks, k=REVIEWS // 4):
                answer = await ask(link, "reset", {"pack": "pack", "task_id": task.id})
                if "observation" in answer:
                    answer = await ask(link, "step", review(task, lambda d: d.witness + extra))
                outcomes[answer.get("reward", "error")] += 1
                await asyncio.sleep(0.1 * ("reward" not in answer))

    async def play_all(server) -> Counter:
        outcomes = Counter()
        await asyncio.gather(*(play(server, number, outcomes) for number in range(4)))
        return outcomes

    with small_disk() as disk, tempfile.TemporaryDirectory() as original:
        shutil.copytree(tasks[0].archive.path.parent, Path(original, "snapshots"))
        rows = (t.model_copy(update={"requirements": (DEPENDENCY,)}) for t in tasks)
        Path(original, "tasks.jsonl").write_text("\n".join(r.model_dump_json() for r in rows))
        shutil.copytree(original, disk / "pack")
        (disk / "tmp").mkdir()
        variables = {"TMPDIR": str(disk / "tmp"), dependencies.CACHE_VARIABLE: str(disk / "cache")}
        with running(*OURS, "--pack", str(disk / "pack"), **variables) as server:
            done, deeds = threading.Event(), Counter()
            wrecker = threading.Thread(target=wreck, args=(disk, Path(original), done, deeds))
            wrecker.start()
            try:
                outcomes = asyncio.run(play_all(server))
            finally:
                done.set()
                wrecker.join()
    print(f"rewards: {dict(outcomes)}; harm done: {dict(deeds)}")


if __name__ == "__main__":
    parts, _ = chosen_parts(argparse.ArgumentParser(description=__doc__), hangs, vanishing)
    for part in parts:
        part()
