"""What the benchmarks share."""

import argparse
import os
import platform
import statistics
import tempfile
import time
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from code_review_env.parallel import cores


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def chosen_parts(
    parser: argparse.ArgumentParser, *parts: Callable[..., None]
) -> tuple[list[Callable[..., None]], argparse.Namespace]:
    """Those named on the command line, or all. Prints what machine this is."""
    by_name = {part.__name__: part for part in parts}
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(by_name)}; default: all")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - by_name.keys():
        parser.error(f"unknown part: {', '.join(unknown)}")
    print(_machine())
    return [by_name[name] for name in arguments.parts or by_name], arguments


@contextmanager
def empty_python() -> Iterator[str]:
    """This Python with no packages, whose start-up hooks would slow a peer down."""
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, symlinks=True)
        yield f"{folder}/bin/python"


def _machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.partition(": ")[2] for line in lines if "model name" in line), "")
    return f"{cores()} cores, {model}, Python {platform.python_version()}"


def footprint(pid: int = os.getpid()) -> dict[str, int]:
    """Of a process and all below it. Memory is PSS, which counts a shared page once."""
    root = psutil.Process(pid)
    totals = {"processes": 0, "descriptors": 0, "MB": 0}
    for process in (root, *root.children(recursive=True)):
        try:
            totals["processes"] += 1
            totals["descriptors"] += process.num_fds()
            totals["MB"] += process.memory_full_info().pss
        except psutil.Error:
            continue  # it ended meanwhile
    return {**totals, "MB": totals["MB"] >> 20}


def typical(readings: list[dict[str, int]]) -> dict[str, int]:
    return {name: statistics.median_low(r[name] for r in readings) for name in readings[0]}
