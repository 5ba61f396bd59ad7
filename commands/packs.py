"""`import`, `generate`, `mine`, `check`, `audit` and `grade`."""

import argparse
import json
import shlex
import sys
from collections import Counter
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from code_review_env.commands import PACK_HELP, SPLITS, add_command, progress
from code_review_env.errors import UserError, quoted
from code_review_env.formatting import escaped
from code_review_env.mining import DEFAULT_COMMITS


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "import", import_)
    parser.add_argument("dataset", type=str.lower, choices=("humanevalpack", "humaneval", "mbpp"))
    parser.add_argument("file", type=Path, help="as published; it may be gzipped")
    parser.add_argument("--out", type=Path, required=True, metavar="PACK")

    parser = add_command(commands, "generate", generate)
    parser.add_argument("source", help="a folder, a Python file, or an installed module's name")
    parser.add_argument("--out", type=Path, required=True, metavar="PACK")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=_positive, help="the most tasks to make")

    parser = add_command(commands, "mine", mine)
    parser.add_argument("repos", nargs="+", metavar="REPO", help="a git repository's folder or URL")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FOLDER", help="goes on if it exists"
    )
    parser.add_argument(
        "--commits",
        type=lambda text: None if text.strip().lower() == "all" else _positive(text),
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
    parser.add_argument(
        "--settings", type=Path, metavar="FILE", help="TOML, with a table for each repository"
    )

    parser = add_command(commands, "audit", audit)
    parser.add_argument("pack", help=PACK_HELP)
    parser.add_argument("--json", action="store_true")

    add_command(commands, "check", check).add_argument("pack", help=PACK_HELP)

    parser = add_command(commands, "grade", grade)
    parser.add_argument("pack", help=PACK_HELP)
    parser.add_argument(
        "samples",
        type=Path,
        help="JSON lines with task_id, and code, solution or completion; - for stdin",
    )


def import_(arguments: argparse.Namespace) -> int:
    """Turn a public data set into a pack of fix tasks."""
    from code_review_env.authoring.datasets import read_problems
    from code_review_env.authoring.importing import import_problem
    from code_review_env.parallel import thread_map
    from code_review_env.tasks.loading import check_output_path, write_pack

    check_output_path(arguments.out, source=arguments.file)
    problems = read_problems(arguments.dataset, arguments.file)
    imported = list(progress(thread_map(import_problem, problems), "tasks", len(problems)))
    write_pack(arguments.out, [task for task, _ in imported])
    print(f"Wrote {len(imported)} tasks to {arguments.out}")
    if left_out := [f"{count} of {quoted(task.id)}" for task, count in imported if count]:
        print("Left out inputs on which the solution fails, is too slow or returns too much:")
        print(", ".join(left_out))
    return 0


def generate(arguments: argparse.Namespace) -> int:
    """Make proven fix and review tasks from working Python code."""
    from code_review_env.authoring import generate as generator
    from code_review_env.tasks.loading import check_output_path, write_pack

    check_output_path(arguments.out)
    bar = partial(progress, unit="programs")
    made = generator.generate(arguments.source, arguments.seed, arguments.limit, bar)
    print(escaped(made.summary()))
    if not made.tasks:
        raise UserError(f"{arguments.source} yields no tasks, so nothing was written.")
    write_pack(arguments.out, made.tasks)
    print(f"Wrote {arguments.out}")
    return 0


def mine(arguments: argparse.Namespace) -> int:
    """Make pull requests with proven defects from the history of git repositories."""
    from code_review_env.mining import miner
    from code_review_env.mining.history import name_of
    from code_review_env.mining.settings import read_settings
    from code_review_env.tasks.loading import read_entries

    chosen = {name: getattr(arguments, name) for name in miner.Scope._fields if name != "envs"}
    scope = miner.Scope(**chosen, envs=(arguments.env,) if arguments.env else miner.Scope().envs)
    settings = read_settings(arguments.settings) if arguments.settings else {}
    names = list(dict.fromkeys(map(name_of, arguments.repos)))
    for table in (table for table in settings if table not in names):
        unused = f"{arguments.settings}: the table {quoted(table)} matches no repository."
        print(escaped(f"warning: {unused} Their names: {', '.join(names)}."), file=sys.stderr)
    gave_a_task = False
    for outcome in miner.mine(arguments.repos, arguments.out, scope, progress, settings):
        print(outcome.summary(), flush=True)
        gave_a_task |= bool(outcome.tasks or outcome.repairs)
    if not gave_a_task:
        raise UserError("No commit gave a task.")
    splits = Counter(entry.split for entry in read_entries(arguments.out / "tasks.jsonl"))
    by_split = ", ".join(f"{splits[split]} {split}" for split in SPLITS)
    print(escaped(f"{arguments.out} now has {miner.counted(splits.total(), 'task')}: {by_split}."))
    print(escaped(f"Serve it with: code-review-env serve --pack {shlex.quote(str(arguments.out))}"))
    return 0


def audit(arguments: argparse.Namespace) -> int:
    """Show what policies that don't understand code earn. Fails if one does too well."""
    from code_review_env.authoring.audit import as_json, as_table, audit_pack
    from code_review_env.tasks import open_pack

    pack = open_pack(arguments.pack)
    rows = list(progress(audit_pack(pack), "results"))
    print(json.dumps(as_json(pack, rows), indent=2) if arguments.json else as_table(pack, rows))
    return int(any(row.too_good for row in rows))


def check(arguments: argparse.Namespace) -> int:
    """Prove each task: its solution earns full marks, and its broken code does not."""
    from code_review_env.authoring.check import check_pack
    from code_review_env.tasks import open_pack

    pack = open_pack(arguments.pack)
    results = list(progress(check_pack(pack), "tasks", len(pack)))
    for result in results:
        for kind, notes in (("FAIL", result.faults), ("warning", result.warnings)):
            for note in notes:
                print(escaped(f"{kind} {result.task_id}: {note}"))
    failed = sum(bool(result.faults) for result in results)
    print(f"{len(pack) - failed} of {len(pack)} tasks pass in {pack.name} (digest {pack.digest}).")
    if unproven := sum(result.unproven for result in results):
        print(f"{unproven} labels have no cases to prove them, and are their author's word.")
    return int(failed > 0)


def grade(arguments: argparse.Namespace) -> int:
    """Grade a file of submissions to fix tasks, and print a JSON line for each."""
    from code_review_env.graders.samples import grade_samples
    from code_review_env.tasks import open_pack

    path = Path("/dev/stdin") if str(arguments.samples) == "-" else arguments.samples
    errors = 0
    for row in progress(grade_samples(open_pack(arguments.pack), path), "samples"):
        print(json.dumps(row), flush=True)
        if "error" in row:
            errors += 1
            print(f"error: {row['error']}", file=sys.stderr)
    return int(errors > 0)


def _date(text: str) -> float:
    try:
        date = datetime.fromisoformat(text.strip())
    except ValueError:
        raise argparse.ArgumentTypeError("must be a date such as 2025-01-31") from None
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)
