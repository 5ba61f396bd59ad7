"""Turns a test's assertions into cases, each as lenient as the assertion was.

The test is run once in the sandbox, with every assertion replaced by a note of the values in it.
That unrolls loops, helpers and seeded randomness.
"""

import ast
import copy
from collections.abc import Callable, Iterator
from typing import Any

from code_review_env.errors import UserError
from code_review_env.graders.syntax import names_read, parse
from code_review_env.sandbox import SANDBOX, Expression, Job, Returned
from code_review_env.tasks import Case
from code_review_env.tasks.literals import to_literal

_RECORDER = """
import copy as _copy, random as _random
_random.seed(0)
_notes = []
def _note(*values):
    _notes.append(_copy.deepcopy(values))
"""

# A case's fields as syntax, in which a name like `_0` stands for a value yet to be recorded.
_Template = dict[str, Any]


def record_cases(solution: str, tests: list[ast.stmt], called_as: str, name: str) -> list[Case]:
    rewriter = _Rewriter(called_as, name)
    script = ast.unparse(rewriter.visit(ast.Module(copy.deepcopy(tests), [])))
    imports = [ast.unparse(n) for n in tests if isinstance(n, ast.Import | ast.ImportFrom)]
    run = f"{_RECORDER}\n{called_as} = {name}\n{script}\n_notes"
    report = SANDBOX.run(Job(solution, [[Expression(run)]]))
    if not report.outcomes or not isinstance(report.outcomes[0], Returned):
        cause = report.error or next(iter(report.outcomes), report.ending)
        raise UserError(f"its tests could not be run: {cause}")

    cases = []
    for number, *values in report.outcomes[0].value():
        fields = {key: _fill(part, values) for key, part in rewriter.templates[number].items()}
        if "accept" in fields:
            fields["accept"] = "; ".join([*imports, fields["accept"]])
        cases.append(Case.model_validate(fields))
    cases = list(dict.fromkeys(cases))
    if cases and (helpers := _helpers_used(solution, tests) - {name}):
        # The test fails on a program that dropped one of these, so a case must too.
        run = "; ".join([*sorted(helpers), cases[0].run])
        cases[0] = cases[0].model_copy(update={"run": run})
    return cases


def _helpers_used(solution: str, tests: list[ast.stmt]) -> set[str]:
    program = parse(solution) or ast.Module([], [])
    defined = {node.name for node in program.body if isinstance(node, ast.FunctionDef)}
    return defined & names_read(ast.Module(tests, []))


class _Rewriter(ast.NodeTransformer):
    def __init__(self, called_as: str, name: str) -> None:
        self.called_as, self.name = called_as, name
        self.templates: list[_Template] = []
        self._results: dict[str, ast.expr] = {}  # variables that hold a call's result
        self._variables: set[str] = set()
        self._holes: list[ast.expr] = []

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Store):
            self._variables.add(node.id)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if self._is_call(node.value) and isinstance(node.targets[0], ast.Name):
            self._results[node.targets[0].id] = node.value
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        test = _replace(node.test, lambda n: self._results.get(getattr(n, "id", "")))
        if not any(self._calls(test)):
            return ast.Pass()
        self._holes = []
        self.templates.append(self._template(test))
        values = [ast.Constant(len(self.templates) - 1), *self._holes]
        return ast.Expr(ast.Call(ast.Name("_note"), values, []))

    def _template(self, test: ast.expr) -> _Template:
        match test:
            case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
                actual, expected = (left, right) if any(self._calls(left)) else (right, left)
                return {"run": self._run(actual), "expect": self._hole(expected)}
            case ast.Compare(
                left=ast.Call(func=ast.Name(id="abs"), args=[ast.BinOp(call, ast.Sub(), expected)]),
                ops=[ast.Lt() | ast.LtE()],
                comparators=[tolerance],
            ) if self._is_call(call):
                return self._approx(call, expected, tolerance)
            case ast.Call(
                func=ast.Attribute(attr="isclose"),
                args=[call, expected],
                keywords=[ast.keyword(value=tolerance)],
            ) if self._is_call(call):
                return self._approx(call, expected, tolerance)
            case ast.UnaryOp(ast.Not(), call) if self._is_call(call):
                return {"run": self._run(call), "compare": "truthy", "expect": "False"}
            case _ if self._is_call(test):
                return {"run": self._run(test), "compare": "truthy", "expect": "True"}
        call = next(self._calls(test))

        def in_accept(node: ast.AST) -> ast.expr | None:
            if node is call:
                return ast.Name("result")
            return (
                self._hole(node)
                if isinstance(node, ast.Name) and node.id in self._variables
                else None
            )

        return {"run": self._run(call), "accept": _replace(test, in_accept)}

    def _approx(self, call: ast.expr, expected: ast.expr, tolerance: ast.expr) -> _Template:
        return {
            "run": self._run(call),
            "compare": "approx",
            "expect": self._hole(expected),
            "tolerance": self._hole(tolerance),
        }

    def _run(self, expression: ast.expr) -> ast.expr:
        def with_values(node: ast.AST) -> ast.expr | None:
            if not (isinstance(node, ast.Call) and self._is_call(node)):
                return None
            keywords = [ast.keyword(k.arg, self._hole(k.value)) for k in node.keywords]
            return ast.Call(ast.Name(self.name), [*map(self._hole, node.args)], keywords)

        run: ast.expr = _replace(expression, with_values)
        return run

    def _hole(self, value: ast.expr) -> ast.expr:
        self._holes.append(value)
        return ast.Name(f"_{len(self._holes) - 1}")

    def _is_call(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and getattr(node.func, "id", None) == self.called_as

    def _calls(self, node: ast.AST) -> Iterator[Any]:
        return filter(self._is_call, ast.walk(node))


def _replace(node: Any, replacement: Callable[[ast.AST], ast.expr | None]) -> Any:
    """A copy of the tree, with each outermost node that has a replacement replaced."""
    if isinstance(node, list):
        return [_replace(item, replacement) for item in node]
    if not isinstance(node, ast.AST):
        return node
    return replacement(node) or type(node)(
        **{name: _replace(value, replacement) for name, value in ast.iter_fields(node)}
    )


def _fill(part: ast.expr | str, values: list[Any]) -> str:
    def recorded(node: ast.AST) -> ast.expr | None:
        name = getattr(node, "id", "")
        is_hole = name[:1] == "_" and name[1:].isdigit()
        return ast.Name(to_literal(values[int(name[1:])])) if is_hole else None

    return part if isinstance(part, str) else ast.unparse(_replace(part, recorded))
