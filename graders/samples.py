"""Grades a file of submissions as a stream, in order."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from code_review_env.errors import UserError, describe
from code_review_env.graders.cases import grade_fix
from code_review_env.graders.feedback import grade_row
from code_review_env.parallel import thread_map
from code_review_env.tasks import FixTask, Pack
from code_review_env.tasks.field_types import Code, TaskId
from code_review_env.tasks.files import numbered_lines, parse_json


class _Sample(BaseModel):
    task_id: TaskId
    code: Code


def grade_samples(pack: Pack, path: Path) -> Iterator[dict[str, Any]]:
    """A row that can't be graded gives an `error` and no score, and the rest go on."""

    @lru_cache(maxsize=1024)
    def task(task_id: str) -> FixTask:
        return pack[task_id].task_as(FixTask)

    def grade(numbered: tuple[int, str]) -> dict[str, Any]:
        number, line = numbered
        try:
            row = parse_json(line, path, number)
        except UserError as error:
            return {"task_id": None, "error": str(error)}
        task_id = row.get("task_id") if isinstance(row, dict) else None
        try:
            sample = _Sample.model_validate(row)
            return {"task_id": task_id, **grade_row(grade_fix(task(sample.task_id), sample.code))}
        except (UserError, ValidationError) as error:
            reason = describe(error) if isinstance(error, ValidationError) else error
            return {"task_id": task_id, "error": f"{path}:{number}: {reason}"}

    return thread_map(grade, numbered_lines(path))
