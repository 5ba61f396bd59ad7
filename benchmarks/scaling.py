"""Mines git folders of your choice on a Dask cluster: with one one-core worker, and then with two.

uv run python benchmarks/scaling.py [--commits N] [--keep FOLDER] FOLDER...

The scheduler and the client share the workers' cores. Packages are installed into the usual cache,
so mine the folders once before, or the first run pays for both.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client
from harness import seconds

MAIN = "from code_review_env.cli import main; main()"
QUIET = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def python_on(cores: list[int]) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, cores)), sys.executable]


@contextmanager
def cluster(cores: list[int], folder: Path) -> Iterator[str]:
    contact = str(folder / "scheduler.json")
    with ExitStack() as held:

        def start(own_cores: list[int], *arguments: str) -> None:
            command = [*python_on(own_cores), "-m", "dask", *arguments, *QUIET]
            process = subprocess.Popen(
                [*command, "--scheduler-file", contact], stderr=subprocess.DEVNULL
            )
            held.enter_context(process)
            held.callback(process.terminate)

        start(cores, "scheduler", "--port", "0")
        for core in cores:
            start([core], "worker", "--nthreads", "1", "--no-nanny")
        with Client(scheduler_file=contact, timeout=120) as client:
            client.wait_for_workers(len(cores), 120)
            address = client.scheduler.address
        yield address


def mining_seconds(arguments, cores: list[int], pack: Path) -> float:
    with cluster(cores, pack.parent) as address:
        flags = "--out", pack, "--commits", str(arguments.commits), "--cluster", address
        command = [*python_on(cores), "-c", MAIN, "mine", *arguments.folders, *flags]
        return seconds(lambda: subprocess.run(command, stdout=sys.stderr, check=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--commits", type=int, default=100, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the pack")
    arguments = parser.parse_args()
    if len(cores := sorted(os.sched_getaffinity(0))) < 2:
        parser.error("it needs two cores")
    took, rows = [], []
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as folder:
            pack = Path(folder, "pack")
            took.append(mining_seconds(arguments, cores[:workers], pack))
            rows.append((pack / "tasks.jsonl").read_bytes().splitlines())
            print(f"{workers} of them: {len(rows[-1])} tasks in {took[-1]:.0f} s", flush=True)
            if arguments.keep:
                shutil.copytree(pack, arguments.keep / str(workers))
    print(f"{took[0] / took[1]:.2f}x as fast; {len({*rows[0]} & {*rows[1]})} tasks are the same")


if __name__ == "__main__":
    main()
