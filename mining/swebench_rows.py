"""SWE-bench's rows, and the ways in which its harness names tests."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from code_review_env.errors import UserError, describe, quoted
from code_review_env.tasks.files import content_suffix, read_rows

_UNITTEST_NAME = re.compile(r"(\w+) \([\w.]*?(\w+)(?:\.\1)?\)")  # as Django's runner prints them


def _listed(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(_listed)]


class Row(BaseModel, frozen=True):
    instance_id: str = Field(min_length=1, max_length=200)
    repo: str = Field(pattern=r"^([\w.-]+/)?\w[\w.-]*$")
    base_commit: str = Field(pattern=r"^[0-9a-fA-F]{7,40}$")
    patch: str
    test_patch: str
    problem_statement: str
    FAIL_TO_PASS: Names = Field(min_length=1)
    PASS_TO_PASS: Names = []

    @property
    def tests(self) -> list[str]:
        return [*self.FAIL_TO_PASS, *self.PASS_TO_PASS]


def read_swebench(path: Path) -> list[Row]:
    rows: dict[str, Row] = {}
    is_parquet = content_suffix(path) == ".parquet"
    for place, fields in _parquet_rows(path) if is_parquet else read_rows(path):
        if isinstance(fields, UserError):
            raise fields
        try:
            row = Row.model_validate(fields)
        except ValidationError as error:
            raise UserError(f"{place}: {describe(error)}") from None
        if rows.setdefault(row.instance_id, row) != row:
            raise UserError(f"{place}: another row has the id {quoted(row.instance_id)}")
    if not rows:
        raise UserError(f"{path}: holds no rows")
    return list(rows.values())


def cases_named(names: Iterable[str], node_ids: Iterable[str]) -> dict[str, list[str]]:
    """For each name in a row, the node ids that it may stand for."""
    by_spelling: dict[str, list[str]] = {}
    for node_id in node_ids:
        for spelling in _spellings(node_id):
            by_spelling.setdefault(spelling, []).append(node_id)
    return {name: by_spelling.get(plain(name), []) for name in names}


def plain(name: str) -> str:
    """With no space in it, and with a class that unittest gives in brackets put first."""
    if found := _UNITTEST_NAME.fullmatch(name):
        return f"{found[2]}::{found[1]}"
    return "".join(name.replace("::()::", "::").split()[:1])


def _spellings(node_id: str) -> set[str]:
    """Its log parsers cut an id at the first space, and keep only the end of a path in it."""
    function, bracket, parameters = plain(node_id).partition("[")
    shortened = f"{function}[/{parameters.rpartition('/')[2]}" if parameters[:1] == "/" else ""
    parts = function.split("::")
    # sympy's runner prints only the function's name.
    return {function + bracket + parameters, shortened, parts[-1], "::".join(parts[1:])} - {""}


def _parquet_rows(path: Path) -> Iterator[tuple[str, Any]]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise UserError("Parquet needs pyarrow: install code-review-env[parquet].") from None
    try:
        rows = parquet.read_table(path).to_pylist()
    except (OSError, ArrowException) as error:
        raise UserError(f"{path}: can't be read as Parquet. {error}") from None
    return ((f"{path}: row {number}", row) for number, row in enumerate(rows, 1))
