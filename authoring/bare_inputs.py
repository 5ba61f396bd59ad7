"""Makes cases of inputs that come with no answers, as EvalPlus's do, by running the solution.

Each is as lenient as the cases that the problem's assertions gave.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from code_review_env.authoring.datasets import Problem
from code_review_env.parsing import parse_quietly
from code_review_env.sandbox import CPU_SECONDS, SANDBOX, CodecError, Expression, Job, Returned
from code_review_env.tasks import Case
from code_review_env.tasks.literals import to_literal

# An answer that is a few times slower than the solution must still pass.
_SECONDS_FOR_ALL = CPU_SECONDS / 4
_SECONDS_FOR_ONE = _SECONDS_FOR_ALL / 4
_MAX_RESULT_BYTES = 64 << 10
_CLOCK = "from time import thread_time as _clock"


class _Question(NamedTuple):
    run: str
    accept: str | None
    truthy: bool

    def timed(self) -> Expression:
        steps, value = ["_start = _clock()", f"result = {self.run}"], "result"
        if self.accept:
            *imports, value = map(ast.unparse, parse_quietly(self.accept).body)
            steps += imports
        if self.truthy or self.accept:
            value = f"bool({value})"
        return Expression("; ".join([*steps, f"{value}, _clock() - _start"]))


def cases_from_inputs(problem: Problem, asserted: list[Case]) -> tuple[list[Case], int]:
    """The new cases, and how many inputs the solution can't answer within a task's limits."""
    known = {case.run for case in asserted}
    questions = [q for q in dict.fromkeys(_questions(problem, asserted)) if q.run not in known]
    answers = dict(_answers(problem.solution, questions))
    cases: dict[_Question, Case] = {}
    spent = 0.0
    for question, (value, seconds) in sorted(answers.items(), key=lambda item: item[1][1]):
        spent += seconds
        if spent <= _SECONDS_FOR_ALL and (value or not question.accept):
            with suppress(ValueError):  # not a plain value
                cases[question] = _case(question, value, problem.tolerance)
    return [cases[q] for q in questions if q in cases], len(questions) - len(cases)


def _questions(problem: Problem, asserted: list[Case]) -> Iterator[_Question]:
    name = problem.entry_point
    wrappers = (w for w in ("set", "sorted") for c in asserted if c.run.startswith(f"{w}({name}("))
    wrapper = next(wrappers, None)
    truthy = bool(asserted) and all(case.compare == "truthy" for case in asserted)
    rule = _rule(asserted)
    for arguments in problem.inputs:
        literals = [to_literal(argument) for argument in arguments]
        call = f"{name}({', '.join(literals)})"
        accept = literals[0].join(rule) if rule and len(literals) == 1 else None
        yield _Question(f"{wrapper}({call})" if wrapper else call, accept, truthy)


def _rule(asserted: list[Case]) -> list[str] | None:
    """If one condition on the argument and the result judges all cases: its text around the former.

    Such a problem has many right answers, as finding a root has.
    """
    rules = set()
    for case in asserted:
        match parse_quietly(case.run).body[-1]:
            case ast.Expr(ast.Call(args=[argument])) if case.accept:
                rules.add(tuple(case.accept.split(ast.unparse(argument))))
            case _:
                return None
    return list(rule) if len(rules) == 1 and len(rule := rules.pop()) > 1 else None


def _answers(solution: str, questions: list[_Question]) -> Iterator[tuple[_Question, Any]]:
    """Each value with its seconds. A run that ends early resumes, past the input that ended it."""
    done = 0
    while done < len(questions):
        batches = [[], *([question.timed()] for question in questions[done:])]
        outcomes = SANDBOX.run(Job(solution, batches, _CLOCK, _SECONDS_FOR_ONE)).outcomes
        for question, outcome in zip(questions[done:], outcomes):
            if isinstance(outcome, Returned) and len(outcome.encoded) <= _MAX_RESULT_BYTES:
                with suppress(CodecError):
                    yield question, outcome.value()
        done += len(outcomes) or 1


def _case(question: _Question, value: Any, tolerance: float) -> Case:
    if question.accept:
        return Case(run=question.run, accept=question.accept)
    expect = to_literal(value)
    if question.truthy:
        return Case(run=question.run, expect=expect, compare="truthy")
    if _holds_a_float(value):
        return Case(run=question.run, expect=expect, compare="approx", tolerance=tolerance)
    return Case(run=question.run, expect=expect)


def _holds_a_float(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(_holds_a_float, value))
    return isinstance(value, float | complex)
