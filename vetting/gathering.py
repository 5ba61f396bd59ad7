"""Reads disputes from run files and dispute files."""

import sys
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from code_review_env.environments.pr.recorded import recorded_review
from code_review_env.errors import UserError, describe
from code_review_env.evaluation.runs import header_of, read_run
from code_review_env.tasks.disputes import Dispute
from code_review_env.tasks.files import numbered_lines, parse_json

_LINE_START = '{"kind":"dispute"'


def disputes_in(path: Path) -> list[Dispute]:
    return list(_of_a_run(path) if header_of(path) else _of_a_file(path))


def _of_a_run(path: Path) -> Iterator[Dispute]:
    """An older run doesn't mark them, and so gives every reproducer that wasn't paid."""
    run = read_run(path)
    for episode in run.scored:
        task = run.header.tasks[episode.task_id]
        if task.env != "pr" or not (review := recorded_review(episode)).judgement:
            continue
        repo, _, commit = task.program.rpartition("@")
        for finding, written in zip(review.judgement.findings, review.written):
            if finding.defect is None and finding.disputed is not False and written.reproducer:
                yield Dispute(
                    task_id=episode.task_id,
                    repo=repo,
                    commit=commit,
                    path=finding.path,
                    line=finding.line,
                    comment=written.comment or "",
                    reproducer=written.reproducer,
                )


def _of_a_file(path: Path) -> Iterator[Dispute]:
    for number, line in numbered_lines(path):
        try:
            yield Dispute.model_validate(parse_json(line, path, number))
        except ValidationError as error:
            raise UserError(
                f"{path}:{number}: neither a run nor a dispute. {describe(error)}"
            ) from None
        except UserError:
            if not _LINE_START.startswith(line[: len(_LINE_START)]):
                raise
            print(f"warning: {path}:{number} was cut short, and is left out.", file=sys.stderr)
