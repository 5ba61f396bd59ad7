"""Loads packs of growing size, each in a fresh process, beside `json.loads` of the same lines.

uv run python benchmarks/packs.py [TASKS]...
"""

import argparse
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

import psutil
from harness import seconds

from code_review_env.tasks import open_pack


def write_pack(path: Path, size: int) -> None:
    tasks = (entry.task() for entry in islice(open_pack("synth"), size))
    rows = [task.model_dump(mode="json", exclude_defaults=True) for task in tasks]
    with path.open("w") as file:
        for number, row in enumerate(islice(cycle(rows), size)):
            print(json.dumps({**row, "id": f"task-{number}"}), file=file)


def measure(path: Path) -> str:
    kept, before = [], psutil.Process().memory_info().rss
    mine = seconds(lambda: kept.append(open_pack(path)))
    grown = psutil.Process().memory_info().rss - before
    with path.open() as lines:
        theirs = seconds(lambda: sum(1 for _ in map(json.loads, lines)))
    return (
        f"{len(kept[0]):7} tasks: {mine:5.1f} s, {mine / theirs:.1f}x json.loads; "
        f"{grown >> 20} MB, {grown / path.stat().st_size:.2f}x the file"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[25_000, 50_000, 100_000])
    with tempfile.TemporaryDirectory() as folder:
        for size in parser.parse_args().sizes:
            write_pack(path := Path(folder, "own.jsonl"), size)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                print(fresh.submit(measure, path).result())
