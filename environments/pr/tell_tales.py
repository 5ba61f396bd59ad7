"""Blind policies that look for the marks which planting a defect could leave."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator

from code_review_env.graders.findings import Claim
from code_review_env.parsing import parse_quietly
from code_review_env.repositories.diffs import parse_diff
from code_review_env.repositories.doctests import examples_in, failing_examples
from code_review_env.repositories.edits import Added, added_lines
from code_review_env.repositories.layout import is_source
from code_review_env.repositories.linting import new_remarks, oddities
from code_review_env.sandbox.runners import Tests
from code_review_env.tasks.pull_requests import PullRequestTask
from code_review_env.tasks.workspaces import workspace_of

TOKEN = re.compile(r"\w+|[^\w\s]+")
_LEAST_TOKENS = 5  # of a line that is compared with another

Review = list[Claim] | None  # None approves
Policy = Callable[[PullRequestTask], Review]


def new_code(task: PullRequestTask) -> list[Added]:
    """Even a blind policy knows to pass over tests, docs and blank lines."""
    lines = [line for line in added_lines(task.diff) if line.text.strip()]
    if by_path := [line for line in lines if is_source(line.path)]:  # which reads no archive
        return by_path
    layout = task.layout()
    return [line for line in lines if layout.is_source(line.path)]


def _objecting(lines: Iterable[Added]) -> Review:
    """To the first of them, if there is one."""
    return next(([Claim(line.path, line.number)] for line in lines), None)


def _run_the_tests(task: PullRequestTask, backwards: bool = False) -> Review:
    head = workspace_of(task, "head")
    return [] if head.run_tests(Tests(head.test_files, backwards=backwards)).failed else None


def _run_the_doctests(task: PullRequestTask) -> Review:
    head = workspace_of(task, "head")
    names = set(re.findall(r"(?m)^(?:@@.*|[ +]\s*)def (\w+)", task.diff))
    if not (failing := failing_examples(head, examples_in(head, names))):
        return None
    base = workspace_of(task, "base")
    return [] if failing - failing_examples(base, examples_in(base, names)) else None


def _lint(task: PullRequestTask) -> Review:
    base, head = task.tree("base"), task.tree("head")
    return _objecting(
        Added(path, remark.line, "")
        for path in dict.fromkeys(line.path for line in new_code(task))
        for remark in new_remarks(base.text(path), head.text(path))
    )


def _look_for_odd_code(task: PullRequestTask) -> Review:
    head = task.tree("head")
    return _objecting(x for x in new_code(task) if x.number in oddities(head.text(x.path)))


def _follow_an_unused_import(task: PullRequestTask) -> Review:
    """From a test file to the changed function that it names."""
    base, head = task.tree("base"), task.tree("head")
    tests = (path for path in task.files if path.endswith(".py") and not is_source(path))
    remarks = (r for path in tests for r in new_remarks(base.text(path), head.text(path)))
    names = {remark.name.rpartition(".")[2] for remark in remarks if remark.code == "F401"}
    return (
        _objecting(
            line
            for line in new_code(task)
            if names.intersection(_owners(head.text(line.path), line))
        )
        if names
        else None
    )


def _owners(text: str, line: Added) -> Iterator[str]:
    try:
        module = parse_quietly(text.removeprefix("\ufeff"))
    except SyntaxError:
        return
    for node in module.body:
        is_named = isinstance(node, ast.FunctionDef | ast.ClassDef)
        if is_named and node.lineno < line.number <= (node.end_lineno or 0):
            yield getattr(node, "name", "")


def _compare(task: PullRequestTask, with_removed: bool) -> Review:
    """Objects to a line that is one token away from a removed one, or from a copy of it."""
    others = [
        TOKEN.findall(line.text)
        for file in parse_diff(task.diff)
        for line in file.lines
        if (line.mark, is_source(file.path)) == (("-", True) if with_removed else ("+", False))
    ]

    def is_nearly_there(own: list[str]) -> bool:
        alike = (other for other in others if len(other) == len(own) >= _LEAST_TOKENS)
        return own not in others and any(sum(map(str.__ne__, own, o)) == 1 for o in alike)

    return _objecting(x for x in new_code(task) if is_nearly_there(TOKEN.findall(x.text)))


def remembering(known: list[PullRequestTask]) -> Policy:
    """Objects to a line that was a defect in another commit."""
    edits = ((t, e) for t in known for defect in t.defects for e in defect.edits)
    faulty = {(t.repo, e.path, line.strip()) for t, e in edits for line in e.text.splitlines()}
    return lambda task: _objecting(
        line for line in new_code(task) if (task.repo, line.path, line.text.strip()) in faulty
    )


POLICIES: dict[str, Policy] = {
    "run the visible tests": _run_the_tests,
    "run the visible tests backwards": lambda task: _run_the_tests(task, backwards=True),
    "run the doctests on base and head": _run_the_doctests,
    "run Ruff on base and head": _lint,
    "look for code that no person writes": _look_for_odd_code,
    "follow an unused import": _follow_an_unused_import,
    "compare with the removed lines": lambda task: _compare(task, with_removed=True),
    "compare with a copy in the diff": lambda task: _compare(task, with_removed=False),
}
