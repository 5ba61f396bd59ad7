"""What the benchmarks share."""

import os
import platform
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from code_review_env.parallel import cores


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def machine() -> str:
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
