"""Finds a function that a task's cases let do nothing: return an argument, a constant or None."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from code_review_env.environments.episodes.spec import Checked
from code_review_env.errors import quoted
from code_review_env.graders import Status
from code_review_env.graders.cases import Suite
from code_review_env.graders.syntax import parse_or_none
from code_review_env.parsing import parse_quietly
from code_review_env.tasks import Case

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_BODY = "__body_of_the_stub__"
# A stub often leaves its caller in an endless loop, and one that passes needs little time.
_MOST_SECONDS = 0.5
_FIRST_CASES = 3
_GUESSABLE = re.compile(r"([^\W\d]\w*|0|1)(\[0\])?|''|\[\]")  # a name, or an empty value


class Stub(NamedTuple):
    function: str
    returns: str
    code: str  # the solution, with that function's body replaced


def check(
    given: str,
    solution: str,
    cases: Sequence[Case],
    time_limit: float,
    result: Checked,
    whose: str = "the",
) -> None:
    for stub in islice(passing_stubs(given, solution, cases, time_limit), 1):
        # Any lone case is passed by its own answer. If hidden, that must be worked out.
        is_earned = len(cases) == 1 and cases[0].hidden and not _GUESSABLE.fullmatch(stub.returns)
        (result.warnings if is_earned else result.faults).append(
            f"{whose} cases pass if `{stub.function}` does nothing but return "
            f"{quoted(stub.returns)[1:-1]}. Add a case that needs more of it."
        )


def passing_stubs(
    given: str, solution: str, cases: Sequence[Case], time_limit: float
) -> Iterator[Stub]:
    """Of each function that the solver has to mend or write."""
    seconds = min(time_limit, _MOST_SECONDS)
    old, called = _shapes(given), {word for c in cases for word in re.findall(r"\w+", c.run)}
    for name, shape in _shapes(solution).items():
        # A helper that only the solution has is its author's business.
        if old[name] != shape if name in old else name.rpartition(".")[2] in called:
            for stub in _candidates(solution, name, tuple(cases[:_FIRST_CASES]), seconds):
                if _passes(stub, Suite(cases, solution, seconds)):
                    yield stub


@lru_cache(maxsize=4096)
def _candidates(solution: str, name: str, first: tuple[Case, ...], seconds: float) -> list[Stub]:
    """The stubs that pass the first cases, which the tasks of one program have in common."""
    tree = parse_quietly(solution)
    function = dict(_functions(tree))[name]
    if _is_meant_to_do_nothing(function):
        return []
    results = dict.fromkeys(_results(function, first))
    function.body = [ast.Return(ast.Name(_BODY))]
    template = ast.unparse(tree)
    stubs = (Stub(name, result, template.replace(_BODY, result)) for result in results)
    return [stub for stub in stubs if _passes(stub, Suite(first, solution, seconds))]


def _passes(stub: Stub, suite: Suite) -> bool:
    return suite.run(stub.code)[0].status == Status.PASSED


@lru_cache(maxsize=1024)
def _shapes(code: str) -> dict[str, int]:
    tree = parse_or_none(code)
    return {name: hash(ast.dump(node)) for name, node in _functions(tree)} if tree else {}


def _is_meant_to_do_nothing(function: _Function) -> bool:
    """Then no case could tell it from a stub."""
    match function.body[bool(ast.get_docstring(function)) :]:
        case [] | [ast.Pass()] | [ast.Return(None | ast.Constant())]:
            return True
        case [ast.Return(ast.Name(name))]:
            return any(isinstance(n, ast.arg) and n.arg == name for n in ast.walk(function.args))
    return False


def _functions(scope: ast.Module | ast.ClassDef) -> Iterator[tuple[str, _Function]]:
    for node in scope.body:
        if isinstance(node, _Function):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from ((f"{node.name}.{name}", method) for name, method in _functions(node))


def _results(function: _Function, cases: Sequence[Case]) -> Iterator[str]:
    yield from ("None", "True", "False")
    takes = function.args
    yield from (argument.arg for argument in (*takes.posonlyargs, *takes.args, *takes.kwonlyargs))
    if takes.vararg:
        yield f"{takes.vararg.arg}[0]"
    # A constant that passes every case passes the first, which may list several calls.
    if expect := next((case.expect for case in cases if case.expect), None):
        value = parse_quietly(expect.strip()).body[0]
        yield ast.unparse(value)
        match value:
            case ast.Expr(ast.List(items) | ast.Tuple(items)) if len({*map(ast.dump, items)}) == 1:
                yield ast.unparse(items[0])
    for node in ast.walk(function):
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Constant):
            yield ast.unparse(node.value)
