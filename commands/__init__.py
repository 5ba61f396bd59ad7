"""Each command parses arguments, calls one function and prints.

Imports stand inside the commands, so that `--help` answers at once.
"""

import argparse
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from code_review_env.registry import ENVS

Item = TypeVar("Item")

DIFFICULTIES = ("easy", "medium", "hard", "all")
SPLITS = ("train", "validation", "test")
PACK_HELP = "a built-in pack's name, a path, or a URL such as s3://"


def add_command(
    commands: Any, name: str, function: Callable[[argparse.Namespace], int]
) -> argparse.ArgumentParser:
    """The function's docstring is the command's help."""
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=function.__doc__, description=function.__doc__
    )
    parser.set_defaults(command=function)
    return parser


def add_task_filters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--env", type=str.lower, choices=ENVS, help="default: all")
    parser.add_argument("--difficulty", type=str.lower, choices=DIFFICULTIES, default="all")


def progress(
    items: Iterable[Item], unit: str, total: int | None = None, title: str = ""
) -> Iterable[Item]:
    """A bar on standard error. In a log it is redrawn only now and then."""
    from tqdm import tqdm

    interval = 0.1 if sys.stderr.isatty() else 10
    return tqdm(items, title, total, unit=f" {unit}", mininterval=interval)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)


def add_cluster(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cluster", metavar="ADDRESS", help="work on this Dask scheduler's workers"
    )
