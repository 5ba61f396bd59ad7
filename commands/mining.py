"""`mine`, and the part of `import` that needs repositories."""

import argparse
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from code_review_env.commands import SPLITS, add_cluster, add_command, positive, progress
from code_review_env.errors import UserError, quoted
from code_review_env.formatting import escaped, printable, without_secrets
from code_review_env.mining import DEFAULT_COMMITS

_MOST_NAMED_TESTS = 5
# By a program that calls `mine` with the arguments of an earlier release.
_NOT_ALWAYS_GIVEN = dict.fromkeys(("real_only", "env", "split", "settings", "cluster"))


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "mine", mine)
    parser.add_argument(
        "repos",
        nargs="+",
        metavar="REPO",
        help="a git repository's folder or URL, or a file that lists some",
    )
    parser.add_argument("--out", required=True, metavar="FOLDER", help="goes on if it exists")
    parser.add_argument(
        "--commits",
        type=lambda text: None if text.strip().lower() == "all" else positive(text),
        default=DEFAULT_COMMITS,
        metavar="N",
        help="the newest N, or all (default: %(default)s)",
    )
    parser.add_argument(
        "--real-only", action="store_true", help="leave out pull requests with no real defect"
    )
    parser.add_argument("--env", type=str.lower, choices=("pr", "repair"), help="default: both")
    parser.add_argument("--split", type=str.lower, choices=SPLITS, help="for everything new")
    parser.add_argument("--since", type=_date, default=0, metavar="DATE", help="such as 2025-01-31")
    parser.add_argument("--seed", type=int, default=0)
    add_settings(parser)
    add_cluster(parser)


def add_settings(parser: argparse.ArgumentParser) -> None:
    about = "TOML, with a table for each repository"
    parser.add_argument("--settings", type=Path, metavar="FILE", help=about)


def add_repositories(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("--repo", nargs="+", action="extend", default=[], metavar="GIT", help=about)


def mine(arguments: argparse.Namespace) -> int:
    """Make pull requests with proven defects, and repair tasks, from git histories."""
    from code_review_env.mining import miner
    from code_review_env.mining.history import name_of
    from code_review_env.mining.sources import listed
    from code_review_env.tasks.remote import destination

    arguments = argparse.Namespace(**_NOT_ALWAYS_GIVEN | vars(arguments))
    chosen = {name: getattr(arguments, name) for name in miner.Scope._fields if name != "envs"}
    scope = miner.Scope(**chosen, envs=(arguments.env,) if arguments.env else miner.Scope().envs)
    sources = listed(arguments.repos)
    settings = _settings(arguments, names := list(map(name_of, sources)))
    gave_a_task = False
    with destination(arguments.out, _files_for(names)) as (out, publish):
        for outcome in miner.mine(sources, out, scope, progress, settings, arguments.cluster):
            print(outcome.summary(), flush=True)
            gave_a_task |= bool(outcome.tasks or outcome.repairs)
            publish()
        if not gave_a_task:
            raise UserError("No commit gave a task.")
        say_what_it_has(arguments.out, out)
    return 0


def import_swebench(arguments: argparse.Namespace) -> int:
    from code_review_env.mining.history import name_of
    from code_review_env.mining.sources import listed
    from code_review_env.mining.swebench import import_rows
    from code_review_env.mining.swebench_rows import read_swebench
    from code_review_env.tasks.remote import destination

    rows, sources, count = read_swebench(arguments.file), listed(arguments.repo), 0
    settings = _settings(arguments, names := [name_of(row.repo) for row in rows])
    with destination(arguments.out, _files_for(names)) as (out, publish):
        for results in import_rows(rows, sources, out, progress, settings, arguments.cluster):
            publish()
            for id_, left_out, lost in results:
                count += not left_out
                some = ", ".join(lost[:_MOST_NAMED_TESTS]) + " ..." * (
                    len(lost) > _MOST_NAMED_TESTS
                )
                if left_out:
                    print(printable(f"Left out {id_}. {left_out.rstrip('.')}."), flush=True)
                elif lost:
                    told = (
                        f"{id_}: {len(lost)} of its tests can't pass here, and don't count: {some}"
                    )
                    print(printable(told), flush=True)
        print(f"Imported {count} of {len(rows)} rows.")
        if count:
            say_what_it_has(arguments.out, out)
    return int(not count)


def say_what_it_has(place: str, folder: Path) -> None:
    from code_review_env.mining.outcomes import counted
    from code_review_env.tasks.loading import read_entries

    splits = Counter(str(entry.split) for entry in read_entries(folder / "tasks.jsonl"))
    by_split = ", ".join(f"{splits[split]} {split}" for split in SPLITS)
    place = without_secrets(place)
    print(escaped(f"{place} now has {counted(splits.total(), 'task')}: {by_split}."))
    print(escaped(f"Serve it with: code-review-env serve --pack {shlex.quote(place)}"))


def _settings(arguments: argparse.Namespace, names: Sequence[str]) -> Any:
    from code_review_env.mining.settings import read_settings

    settings = read_settings(arguments.settings) if arguments.settings else {}
    for table in (table for table in settings if table not in names):
        unused = f"{arguments.settings}: the table {quoted(table)} matches no repository."
        known = ", ".join(dict.fromkeys(names))
        print(escaped(f"warning: {unused} Their names: {known}."), file=sys.stderr)
    return settings


def _files_for(names: Sequence[str]) -> Callable[[str], bool]:
    """Adding repositories to a pack needs no other's archive or journal."""
    own = tuple(f"{folder}/{name}" for folder in ("snapshots", ".mining") for name in names)
    return lambda path: (
        path.startswith(own) or not path.startswith(("snapshots/", ".mining/", "licences/"))
    )


def _date(text: str) -> float:
    try:
        date = datetime.fromisoformat(text.strip())
    except ValueError:
        raise argparse.ArgumentTypeError("must be a date such as 2025-01-31") from None
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
