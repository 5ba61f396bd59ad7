"""Why none of a tree's tests pass, and what would help."""

import re

from code_review_env.mining.imports import likely_modules
from code_review_env.mining.project import Project
from code_review_env.mining.suites import TEST_CPU_SECONDS, TOO_SLOW, under_a_broken_conftest
from code_review_env.repositories.layout import is_aside
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Result, Tests

_COMPILED = (".c", ".cc", ".cpp", ".pyx", ".rs", ".f90")
_TELLING = (r"(?m)^E +(\w+(?:\.\w+)*: .*)", r"(?m)^E +(\w.*)", r"(?mi)^.*\berror: .*", r"(?m)^\S.*")
_MISSING = re.compile(r"No module named '([\w.]+)'|cannot import name '(\w+)'")
_LINE_CHARS = 300


def why_no_test_passes(project: Project, workspace: Workspace) -> str:
    """Whole sentences. It runs a few of the tests again, for pytest's own words."""
    broken = under_a_broken_conftest(workspace, workspace.test_files)
    files = ([path for path in workspace.test_files if path not in broken] or sorted(broken))[:3]
    tests = Tests(files, each_cpu_seconds=TEST_CPU_SECONDS, most_failures=3, quiet=False)
    result = workspace.run_tests(tests)
    python = f"On Python {workspace.interpreter.name}"
    if result.stopped:
        return f"{python}, its tests were stopped. {result.stopped} {_choose('quicker')}"
    if result.failures and all(test.error == TOO_SLOW for test in result.failures):
        return f"{python}, each test takes over {TEST_CPU_SECONDS:g} s. {_choose('quicker')}"
    if not result.failed:
        return (
            f"{python}, the tests in {', '.join(files)} are all skipped or deselected. Add what "
            "they ask for to the setting `requirements`, or select them with `pytest_args`."
        )
    if not result.output.strip() or not re.search(r"(?m)^E |rror", result.output):
        result = workspace.run_tests(Tests(files[:1], quiet=False))  # it ended before its report
    said = _telling_line(result)
    return f"{python}, pytest says: {said.rstrip('.')}. {_cure(project, workspace, said)}"


def _telling_line(result: Result) -> str:
    found = (lines for pattern in _TELLING if (lines := re.findall(pattern, result.output)))
    line: str = next(found, [result.stopped or "nothing"])[-1]
    return line.strip()[:_LINE_CHARS]


def _cure(project: Project, workspace: Workspace, said: str) -> str:
    assert project.runtime is not None
    tree, words = workspace.tree, set(re.findall(r"\w+", said.lower()))
    if missing := _MISSING.search(said):
        module = (missing[1] or missing[2]).rpartition(".")[2]
        built = (p for p in tree if p.endswith(_COMPILED) and not is_aside(p))
        if source := next((p for p in built if module.strip("_") in p), None):
            return (
                f"It needs a compiler for {source}, and the repository's own build is never run. "
                "If that part is published as a wheel, name it in the setting `requirements`."
            )
    left_out = project.runtime.left_out
    for name, why in left_out.items():
        if not words.isdisjoint(map(str.lower, likely_modules(name))):
            return (
                f"{name} is declared, but is not installed: {why.rstrip('.')}. Name a version "
                "that can be in the setting `requirements`, or another `python`."
            )
    if pythons := [cure for name, cure in left_out.items() if name.startswith("Python ")]:
        return f"No Python of its time is installed. {pythons[0]}"
    if missing or re.search("fixture .* not found|unrecognized arguments", said):
        return (
            "Name the package that has it in the setting `requirements`, or if it is the "
            "repository's own, its folder in `roots`."
        )
    if re.search("PermissionError|not permitted|Read-only|unreachable|name resolution", said):
        if not workspace.runner.needs and workspace.python:
            return "The sandbox refused that. With bubblewrap it allows more, but never a network."
        return f"The sandbox refuses that. {_choose('other')}"
    if "SyntaxError" in said:
        return "Name a Python that can read it in the setting `python`."
    return "The settings `python`, `requirements` and `pytest_args` change how its tests are run."


def _choose(kind: str) -> str:
    return f"Name {kind} ones in the setting `tests`."
