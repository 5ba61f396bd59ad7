"""`import`, `generate`, `check`, `audit` and `grade`."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

from code_review_env.commands import PACK_HELP, add_cluster, add_command, mining, positive, progress
from code_review_env.errors import UserError, quoted
from code_review_env.formatting import escaped

mine = mining.mine  # its released name


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "import", import_)
    datasets = ("humanevalpack", "humaneval", "mbpp", "swebench")
    parser.add_argument("dataset", type=str.lower, choices=datasets)
    parser.add_argument("file", type=Path, help="as published; it may be gzipped")
    parser.add_argument("--out", required=True, metavar="PACK")
    mining.add_repositories(
        parser, "for swebench: a clone of a row's repository (default: GitHub's)"
    )
    mining.add_settings(parser)
    add_cluster(parser)

    parser = add_command(commands, "generate", generate)
    parser.add_argument("source", help="a folder, a Python file, or an installed module's name")
    parser.add_argument("--out", required=True, metavar="PACK")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=positive, help="the most tasks to make")

    parser = add_command(commands, "audit", audit)
    parser.add_argument("pack", help=PACK_HELP)
    parser.add_argument("--json", action="store_true")

    parser = add_command(commands, "check", check)
    parser.add_argument("pack", help=PACK_HELP)
    add_cluster(parser)

    parser = add_command(commands, "grade", grade)
    parser.add_argument("pack", help=PACK_HELP)
    parser.add_argument(
        "samples",
        type=Path,
        help="rows with task_id and code, solution or completion, or SWE-bench's predictions; "
        "- for stdin",
    )


def import_(arguments: argparse.Namespace) -> int:
    """Turn a public data set into a pack of fix tasks, or SWE-bench into repair tasks."""
    if arguments.dataset == "swebench":
        return mining.import_swebench(arguments)
    if arguments.repo or arguments.settings or arguments.cluster:
        raise UserError("--repo, --settings and --cluster are only for swebench.")
    from code_review_env.authoring.datasets import read_problems
    from code_review_env.authoring.importing import import_problem
    from code_review_env.parallel import thread_map
    from code_review_env.tasks.loading import check_output_path, write_pack
    from code_review_env.tasks.remote import destination

    with destination(arguments.out) as (out, publish):
        check_output_path(out, source=arguments.file)
        problems = read_problems(arguments.dataset, arguments.file)
        imported = list(progress(thread_map(import_problem, problems), "tasks", len(problems)))
        write_pack(out, [task for task, _ in imported])
        publish()
    print(f"Wrote {len(imported)} tasks to {arguments.out}")
    if left_out := [f"{count} of {quoted(task.id)}" for task, count in imported if count]:
        print("Left out inputs on which the solution fails, is too slow or returns too much:")
        print(", ".join(left_out))
    return 0


def generate(arguments: argparse.Namespace) -> int:
    """Make proven fix and review tasks from working Python code."""
    from code_review_env.authoring import generate as generator
    from code_review_env.tasks.loading import check_output_path, write_pack
    from code_review_env.tasks.remote import destination

    with destination(arguments.out) as (out, publish):
        check_output_path(out)
        bar = partial(progress, unit="programs")
        made = generator.generate(arguments.source, arguments.seed, arguments.limit, bar)
        print(escaped(made.summary()))
        if not made.tasks:
            raise UserError(f"{arguments.source} yields no tasks, so nothing was written.")
        write_pack(out, made.tasks)
        publish()
    print(f"Wrote {arguments.out}")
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

    # On a cluster, it is the workers that need the tasks' runtimes.
    pack = open_pack(arguments.pack, to_play=not arguments.cluster)
    results = list(progress(check_pack(pack, arguments.cluster), "tasks", len(pack)))
    for result in sorted(results, key=lambda result: result.task_id):
        for kind, notes in (("FAIL", result.faults), ("warning", result.warnings)):
            for note in notes:
                print(escaped(f"{kind} {result.task_id}: {note}"))
    failed = sum(bool(result.faults) for result in results)
    print(f"{len(pack) - failed} of {len(pack)} tasks pass in {pack.name} (digest {pack.digest}).")
    if unproven := sum(result.unproven for result in results):
        print(f"{unproven} labels have no cases to prove them, and are their author's word.")
    return int(failed > 0)


def grade(arguments: argparse.Namespace) -> int:
    """Grade a file of submissions to fix or repair tasks, and print a JSON line for each."""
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
