"""Times `mine` beside that of an older checkout, in turn, on git folders of your choice.

uv run python benchmarks/mining.py --older CHECKOUT [--commits N] FOLDER...

Packages are installed into the usual cache, so the first run on a repository also pays for that.
"""

import argparse
import ctypes
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parents[1]
MAIN = "from code_review_env.cli import main; main()"
PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    wall: float
    cpu: float
    tasks: int

    def __str__(self) -> str:
        return f"{self.tasks} tasks in {self.wall:.0f} s, with {self.cpu:.0f} s of CPU time"


def cost(checkout: Path, folder: Path, commits: int) -> Cost:
    with tempfile.TemporaryDirectory() as work:
        Path(work, "code_review_env").symlink_to(checkout.resolve())
        pack = Path(work, "pack")
        command = [sys.executable, "-c", MAIN, "mine", folder.resolve(), "--out", pack]
        started, before = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run(
            [*command, "--commits", str(commits)],
            cwd=work,
            env=os.environ | {"PYTHONPATH": work},
            stdout=sys.stderr,
        )
        wall = time.perf_counter() - started
        with suppress(ChildProcessError):
            while os.wait():
                pass
        rows = pack / "tasks.jsonl"
        tasks = len(rows.read_bytes().splitlines()) if rows.exists() else 0
    return Cost(wall, sum(os.times()[2:4]) - before, tasks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--older", type=Path, required=True, metavar="CHECKOUT")
    parser.add_argument("--commits", type=int, default=100, metavar="N")
    arguments = parser.parse_args()
    if not (arguments.older / "cli.py").exists():
        parser.error(f"{arguments.older} is not a checkout of this project")
    # So that the time of a process that outlives its parent is counted too.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for folder in arguments.folders:
        ours, older = (cost(code, folder, arguments.commits) for code in (HERE, arguments.older))
        print(f"{folder}\n  this:  {ours}\n  older: {older}")
        ratios = f"{older.wall / ours.wall:.1f}x by the clock, {older.cpu / ours.cpu:.1f}x by CPU"
        print(f"  {ratios}", flush=True)


if __name__ == "__main__":
    main()
