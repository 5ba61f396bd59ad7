"""Reads public data sets, as published, into one shape."""

import ast
import inspect
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from code_review_env.authoring.json_arguments import restore_types
from code_review_env.errors import UserError, quoted
from code_review_env.parsing import parse_quietly
from code_review_env.tasks.field_types import Split
from code_review_env.tasks.files import parse_json, read_jsonl, read_lines


class Problem(NamedTuple):
    id: str
    description: str
    solution: str
    body: str  # the part of the solution that a solver writes
    broken_code: str
    entry_point: str
    tests: list[ast.stmt]  # they call the function by the name in `called_as`
    called_as: str
    split: Split = "test"
    inputs: Sequence[list[Any]] = ()  # more calls' arguments, which the solution answers
    tolerance: float = 1e-6  # for floats in those answers


def read_problems(dataset: str, path: Path) -> list[Problem]:
    problems: dict[str, Problem] = {}
    for place, row in _rows(path):
        try:
            problem = _READERS[dataset](row)
        except KeyError as missing:
            raise UserError(f"{place}: {missing.args[0]}: missing. Is this {dataset}?") from None
        except (SyntaxError, TypeError, ValueError, AttributeError, StopIteration) as error:
            raise UserError(f"{place}: not a {dataset} problem: {error!r}") from None
        if problems.setdefault(problem.id, problem) is not problem:
            raise UserError(f"{place}: task_id: {quoted(problem.id)} is used twice")
    if not problems:
        raise UserError(f"{path}: holds no problems")
    return list(problems.values())


def _rows(path: Path) -> Iterator[tuple[str, Any]]:
    """MBPP's sanitized set is one JSON list; the others are JSON lines."""
    text = "".join(read_lines(path))
    if text.lstrip().startswith("["):
        return ((f"{path}: item {n}", row) for n, row in enumerate(parse_json(text, path), 1))
    return ((f"{path}:{line}", row) for line, row in read_jsonl(path))


def _humaneval(row: dict[str, Any]) -> Problem:
    solution = row["prompt"] + row["canonical_solution"]
    function = _function(solution, row["entry_point"])
    texts = (n.value for n in function.body if isinstance(n, ast.Expr))
    docstring = next((str(t.value) for t in texts if isinstance(t, ast.Constant)), row["prompt"])
    check = _function(row["test"], "check")
    return Problem(
        id=str(row["task_id"]),
        description=f"Write the body of `{function.name}`.\n\n{inspect.cleandoc(docstring)}",
        solution=solution,
        body=row["canonical_solution"],
        broken_code=f"{row['prompt'].rstrip()}\n{' ' * function.body[0].col_offset}pass\n",
        entry_point=function.name,
        tests=check.body,
        called_as=check.args.args[0].arg,
        inputs=_inputs(row, "plus_input"),
        tolerance=_tolerance(row),
    )


def _humanevalpack(row: dict[str, Any]) -> Problem:
    return _humaneval(row)._replace(
        description=row["docstring"],
        solution=row["declaration"] + row["canonical_solution"],
        broken_code=row["declaration"] + row["buggy_solution"],
    )


def _mbpp(row: dict[str, Any]) -> Problem:
    if "code" not in row and "assertion" in row:
        return _mbpp_plus(row)
    solution = row["code"]
    preamble = [*row.get("test_imports", ()), row.get("test_setup_code", "")]
    tests = parse_quietly("\n".join([*preamble, *row["test_list"]])).body
    defined = {n.name for n in parse_quietly(solution).body if isinstance(n, ast.FunctionDef)}
    name = next(n.id for n in ast.walk(tests[-1]) if isinstance(n, ast.Name) and n.id in defined)
    description = row["prompt"] if "prompt" in row else row["text"]
    return _mbpp_problem(row, description, solution, name, tests)


def _mbpp_plus(row: dict[str, Any]) -> Problem:
    """EvalPlus grades by the inputs, and only the prompt's assertion says how leniently."""
    name, assertions = row["entry_point"], parse_quietly(row["assertion"])
    description = row["prompt"].strip().removeprefix('"""').removesuffix('"""').strip()
    shown = [line for line in description.splitlines() if line.startswith("assert ")]
    imports = [n for n in assertions.body if isinstance(n, ast.Import | ast.ImportFrom)]
    tests = [*imports, *parse_quietly("\n".join(shown)).body] if shown else assertions.body
    inputs = restore_types(
        _inputs(row, "base_input") + _inputs(row, "plus_input"), assertions, name
    )
    problem = _mbpp_problem(row, description, row["canonical_solution"], name, tests)
    return problem._replace(inputs=inputs, tolerance=_tolerance(row))


def _mbpp_problem(
    row: dict[str, Any], description: str, solution: str, name: str, tests: list[ast.stmt]
) -> Problem:
    prefix, slash, digits = str(row["task_id"]).rpartition("/")
    number = int(digits)
    return Problem(
        id=f"{prefix}{slash}{number}",
        description=description,
        solution=solution,
        body=solution,
        broken_code=f"def {name}({ast.unparse(_function(solution, name).args)}):\n    pass\n",
        entry_point=name,
        tests=tests,
        called_as=name,
        # Tasks 1 to 10 are published as examples for prompts, so they are never held out.
        split="test" if 11 <= number <= 510 else "validation" if 511 <= number <= 600 else "train",
    )


def _inputs(row: dict[str, Any], field: str) -> list[list[Any]]:
    inputs = row.get(field) or []
    if not (isinstance(inputs, list) and all(isinstance(each, list) for each in inputs)):
        raise ValueError(f"{field} must hold a list of arguments for each call")
    return inputs


def _tolerance(row: dict[str, Any]) -> float:
    tolerance = float(row.get("atol") or 1e-6)
    if not 0 < tolerance < float("inf"):
        raise ValueError("atol must be a finite number, and not negative")
    return tolerance


def _function(code: str, name: str) -> ast.FunctionDef:
    body = reversed(parse_quietly(code).body)
    return next(n for n in body if isinstance(n, ast.FunctionDef) and n.name == name)


_READERS: dict[str, Callable[[dict[str, Any]], Problem]] = {
    "humanevalpack": _humanevalpack,
    "humaneval": _humaneval,
    "mbpp": _mbpp,
}
