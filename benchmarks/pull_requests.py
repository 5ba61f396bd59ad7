"""Times `pr` beside cold Python processes, on a mined pack of your choice.

uv run python benchmarks/pull_requests.py [proof] [run_python] [sessions] [load] [size]
    [--pack FOLDER]
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from cold import ColdPython
from harness import chosen_parts, footprint, seconds

from code_review_env.graders.budget import Budget
from code_review_env.graders.proof import Attempt, Proof, prove
from code_review_env.parallel import thread_map
from code_review_env.repositories.workspace import BESIDE
from code_review_env.tasks import open_pack
from code_review_env.tasks.workspaces import workspace_of

SESSIONS, REPOSITORIES, PROOFS = 256, 20, 500
BUSY = "while True: pass"
LOADER = """import psutil, sys, time
from code_review_env.tasks import open_pack
import code_review_env.environments.pr
def used(): return time.process_time(), psutil.Process().memory_info().rss / 2**20
before = used()
pack = open_pack(sys.argv[1])
print(*(b - a for a, b in zip(before, used())))
"""


def by_repository(pack) -> dict[str, list]:
    tasks = [entry.task() for entry in open_pack(pack).select("pr")]
    grouped = defaultdict(list)
    for task in random.Random(0).sample(tasks, len(tasks)):
        grouped[task.repo].append(task)
    return grouped


def one_defect_each(pack) -> list:
    """One task of each repository, of those on the warm runner."""
    singles = (
        [t for t in tasks if len(t.defects) == 1 and t.runner == "warm"]
        for tasks in by_repository(pack).values()
    )
    return [tasks[0] for tasks in singles if tasks]


def typical_seconds(work, rounds: int = 3) -> float:
    work()
    return statistics.median(seconds(work) for _ in range(rounds))


def report(name: str, pairs: list[tuple[float, float]]) -> None:
    ratios = sorted(theirs / ours for ours, theirs in pairs)
    ours, theirs = (statistics.median(side) * 1e3 for side in zip(*pairs))
    print(
        f"{name}: {statistics.median(ratios):.1f}x ({ratios[0]:.1f} to {ratios[-1]:.1f}, "
        f"n={len(pairs)}); medians {ours:.0f} ms and {theirs:.0f} ms"
    )


def proof(arguments) -> None:
    """A whole proof of the witness, against one cold pytest on each of the two trees."""
    pairs, first = defaultdict(list), []
    for task in one_defect_each(arguments.pack):
        (defect,), head, mended = task.defects, workspace_of(task, "head"), task.tree("mended")
        beside = Path(defect.witness.partition("\n")[0].removeprefix(BESIDE))
        file = str(beside.with_name("test_reproducer.py"))

        def ours(head=head, mended=mended, defect=defect):
            attempt = Attempt(head, mended, defect.edits, defect.witness)
            for errand in (attempt.proving, attempt.trying_the_third_tree):
                Budget().spend_on([errand()])
            assert attempt.proof == Proof.PROVED

        theirs = 0.0
        try:
            for tree, status in ((head.tree, 1), (mended, 0)):
                with_it = tree.with_texts({file: defect.witness})
                cold = ColdPython(with_it, head.setup, task.requirements, task.python)
                theirs += typical_seconds(partial(cold.pytest, [file], status), 1)
        except AssertionError as status:
            print(f"{task.repo} is left out: the peer's pytest ends with status {status}")
            continue
        first.append((seconds(ours), theirs))
        kind = "plain test functions" if head.can_skip_pytest(defect.witness) else "under pytest"
        pairs[kind].append((took := typical_seconds(ours), theirs))
        print(f"{task.repo}, {kind}: {theirs / took:.1f}x", flush=True)
    for kind, found in pairs.items():
        report(f"proof, {kind}", found)
    report("proof, all", [pair for found in pairs.values() for pair in found])
    report("proof, the first of its defect", first)


def run_python(arguments) -> None:
    """A script that imports the changed module."""
    pairs = []
    for task in one_defect_each(arguments.pack):
        head, path = workspace_of(task, "head"), task.defects[0].path
        code = f"import {head.setup.module_of(path)}\nprint('imported')\n"
        if head.run(head.code_run(code)).passed:
            cold = ColdPython(
                head.tree.with_texts({"file.py": code}), head.setup, task.requirements, task.python
            )
            cold.script()
            theirs = statistics.median(cold.unconfined_seconds() for _ in range(7))
            ours = typical_seconds(partial(head.run, head.code_run(code)), 7)
            pairs.append((ours, theirs))
    report("run_python", pairs)


def sessions(arguments) -> None:
    """Each session reads a file, runs code and submits the witnesses, all at the same time."""
    from load import OURS, running  # which imports OpenEnv
    from websockets.asyncio.client import connect

    groups = sorted(by_repository(arguments.pack).values(), key=len)[-REPOSITORIES:]
    tasks = [group[n % len(group)] for n in range(SESSIONS) for group in groups][:SESSIONS]
    name, peak = open_pack(arguments.pack).name, 0

    async def play(url: str, task) -> float:
        findings = [
            {"path": d.path, "line": d.lines[0], "reproducer": d.witness} for d in task.defects
        ]
        calls = {
            "list_files": {},
            "run_python": {"code": "print(1)"},
            "submit": {
                "verdict": "request_changes" if findings else "approve",
                "findings": findings,
            },
        }
        steps = [("step", {"tool": tool, "arguments": given}) for tool, given in calls.items()]
        async with connect(url, proxy=None, ping_timeout=None, open_timeout=120) as link:
            for kind, data in [("reset", {"pack": name, "task_id": task.id}), *steps]:
                await link.send(json.dumps({"type": kind, "data": data}))
                answer = json.loads(await link.recv())
        return answer["data"].get("reward")

    async def play_all(server) -> list[float]:
        nonlocal peak
        url = server.url.replace("http", "ws") + "/ws"
        playing = asyncio.gather(*(play(url, task) for task in tasks))
        while not (await asyncio.wait([playing], timeout=2))[0]:
            peak = max(peak, (await asyncio.to_thread(footprint, server.process.pid))["MB"])
        return playing.result()

    with running(*OURS, "--pack", str(arguments.pack)) as server:
        started = time.perf_counter()
        rewards = asyncio.run(play_all(server))
    print(
        f"{len(tasks)} sessions over {len(groups)} repositories: {sum(r != 1 for r in rewards)} "
        f"wrong rewards, at most {peak} MB, {time.perf_counter() - started:.0f} s"
    )


def load(arguments) -> None:
    """The same proofs, of true and of false reproducers, alone and beside eight busy processes."""
    tasks = [task for tasks in by_repository(arguments.pack).values() for task in tasks]
    defects = [(task, defect) for task in tasks for defect in task.defects]
    wrong = ("assert False", "pass", "import time\ntime.sleep(0.2)")
    work = [
        (task, defect, wrong[n // 2 % len(wrong)] if n % 2 else defect.witness)
        for n, (task, defect) in enumerate(islice(cycle(defects), PROOFS))
    ]

    def verdicts() -> list[Proof]:
        def one(item) -> Proof:
            task, defect, code = item
            return prove(workspace_of(task, "head"), task.tree("mended"), defect.edits, code)

        return list(thread_map(one, work))

    alone = verdicts()
    busy = [subprocess.Popen([sys.executable, "-c", BUSY]) for _ in range(8)]
    try:
        changed = sum(a != b for a, b in zip(alone, verdicts()))
    finally:
        for process in busy:
            process.kill()
            process.wait()
    print(f"{changed} of {PROOFS} verdicts changed under load; {alone.count(Proof.PROVED)} proved")


def size(arguments) -> None:
    """Of the folder, and of opening it as it is and with each task ten times over."""
    entries = open_pack(arguments.pack).select("pr")
    archives = {entry.task().archive.path for entry in entries}
    total = sum(len(e.json) for e in entries) + sum(f.stat().st_size for f in archives)
    print(f"{len(entries)} tasks, {total / len(entries) / 1000:.1f} KB each")
    used = []
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "snapshots").mkdir()
            for archive in archives:
                os.symlink(archive, Path(folder, "snapshots", archive.name))
            rows = (
                json.dumps({**json.loads(entry.json), "id": f"{entry.id}-{copy}"})
                for copy in range(copies)
                for entry in entries
            )
            Path(folder, "tasks.jsonl").write_text("\n".join(rows))
            output = subprocess.check_output([sys.executable, "-c", LOADER, folder])
        used.append([*map(float, output.split())])
        print(f"opening {copies * len(entries)} tasks: {used[-1][0]:.2f} s, {used[-1][1]:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pack", default="projects")
    parts, arguments = chosen_parts(parser, proof, run_python, sessions, load, size)
    for part in parts:
        part(arguments)


if __name__ == "__main__":
    main()
