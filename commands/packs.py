"""`import`, `check` and `grade`."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from code_review_env.commands import PACK_HELP, add_command, progress


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "import", import_)
    parser.add_argument("dataset", type=str.lower, choices=("humanevalpack", "humaneval", "mbpp"))
    parser.add_argument("file", type=Path, help="as published; it may be gzipped")
    parser.add_argument("--out", type=Path, required=True, metavar="PACK")

    add_command(commands, "check", check).add_argument("pack", help=PACK_HELP)

    parser = add_command(commands, "grade", grade)
    parser.add_argument("pack", help=PACK_HELP)
    parser.add_argument("samples", type=Path, help="JSON lines with task_id and code; - for stdin")


def import_(arguments: argparse.Namespace) -> int:
    """Turn a public data set into a pack of fix tasks."""
    from code_review_env.authoring.datasets import read_problems
    from code_review_env.authoring.importing import to_task
    from code_review_env.parallel import thread_map
    from code_review_env.tasks.loading import check_output_path, write_pack

    check_output_path(arguments.out, source=arguments.file)
    problems = read_problems(arguments.dataset, arguments.file)
    tasks = list(progress(thread_map(to_task, problems), "tasks", len(problems)))
    write_pack(arguments.out, tasks)
    print(f"Wrote {len(tasks)} tasks to {arguments.out}")
    return 0


def check(arguments: argparse.Namespace) -> int:
    """Prove each task: its solution earns full marks, and its broken code does not."""
    from code_review_env.authoring.check import check_pack
    from code_review_env.tasks import open_pack

    pack = open_pack(arguments.pack)
    results = list(progress(check_pack(pack), "tasks", len(pack)))
    for result in results:
        for kind, notes in (("FAIL", result.faults), ("warning", result.warnings)):
            for note in notes:
                print(f"{kind} {result.task_id}: {note}")
    failed = sum(bool(result.faults) for result in results)
    print(f"{len(pack) - failed} of {len(pack)} tasks pass in {pack.name} (digest {pack.digest}).")
    if unproven := sum(result.unproven for result in results):
        print(f"{unproven} review labels have no cases to prove them, and are their author's word.")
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
