"""Makes a program of a `completion`: what a model wrote after a function's header."""

import ast
import re

from code_review_env.errors import UserError
from code_review_env.graders.syntax import names_read, parse_or_none
from code_review_env.parsing import first_line
from code_review_env.tasks import FixTask

_FIRST_INDENT = re.compile(r"^([ \t]*)[^\s#]", re.MULTILINE)


def completed(task: FixTask, completion: str) -> str:
    """The prompt is read off the broken code, so a pack needs no field for it."""
    first = _FIRST_INDENT.search(completion)
    is_body = bool(first and first[1])
    program = parse_or_none(task.broken_code) or ast.Module([], [])
    function = _function_under_test(task, program)
    if function is None:
        if is_body:
            raise UserError("completion: no function of this task to continue; send it all as code")
        return completion
    if not is_body and program.body == [function]:
        return completion

    # A whole program still follows the prompt, whose imports and helpers it may use.
    replaced = _first_replaced(function)
    lines = task.broken_code.encode().splitlines(keepends=True)
    if replaced is None:
        prompt = b"".join(lines[: function.end_lineno])
    else:
        start = first_line(replaced)
        lead = lines[start - 1][: replaced.col_offset]
        prompt = b"".join(lines[: start - 1]) + lead + (b"" if is_body else b"pass")
    return f"{prompt.decode().rstrip()}\n{completion}"


def _function_under_test(task: FixTask, program: ast.Module) -> ast.FunctionDef | None:
    called = names_read(parse_or_none(task.cases[-1].run) or ast.Module([], []))
    functions = (n for n in reversed(program.body) if isinstance(n, ast.FunctionDef))
    return next((function for function in functions if function.name in called), None)


def _first_replaced(function: ast.FunctionDef) -> ast.stmt | None:
    """The `pass` that ends a stub, or else all that follows the docstring and imports."""
    last = function.body[-1]
    if isinstance(last, ast.Pass):
        return last
    body = function.body[ast.get_docstring(function) is not None :]
    return next((n for n in body if not isinstance(n, ast.Import | ast.ImportFrom)), None)
