"""Proves a diff's label by running its cases on all of its Python files together."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

from code_review_env.environments.episodes.spec import Checked
from code_review_env.errors import quoted
from code_review_env.graders import Status
from code_review_env.graders.cases import Suite, Verdict
from code_review_env.graders.feedback import tests_feedback
from code_review_env.graders.syntax import parse_or_none
from code_review_env.repositories.diffs import read_diff
from code_review_env.sandbox import Returned
from code_review_env.tasks import ReviewTask

_LOADER = Path(__file__).with_name("load_files.py").read_text(encoding="utf-8")


def prove_label(task: ReviewTask, result: Checked) -> None:
    # `diff -u` puts a tab and a time after the name.
    changes = [c._replace(path=c.path.partition("\t")[0]) for c in read_diff(task.diff)]
    python = [change for change in changes if change.path.lower().endswith(".py")]
    for path, before, after in python:
        # Where the old lines don't compile either, the diff shows only a part of the file.
        if task.label != "bug" and _compiles(before) and not _compiles(after):
            result.faults.append(f"it is labelled {task.label}, but {quoted(path)} doesn't compile")
    if not task.cases:
        result.unproven = True
        return
    python = python or changes[:1]
    if task.repairs and _run(task, {c.path: c.before for c in python})[0].status != Status.FAILED:
        result.faults.append("it claims to repair code that its cases don't fail")
    verdict, left_out = _run(task, {change.path: change.after for change in python})
    if verdict.status != (Status.FAILED if task.label == "bug" else Status.PASSED):
        result.faults.append(
            f"its cases don't prove the label {task.label}. {tests_feedback(verdict)}"
        )
    if left_out:
        result.warnings.append(f"not run, for want of a module: {quoted(left_out)}")


def _compiles(code: str) -> bool:
    code = code.removeprefix("\ufeff")
    return bool(parse_or_none(code) or parse_or_none(textwrap.dedent(code)))


def _run(task: ReviewTask, files: Mapping[str, str]) -> tuple[Verdict, object]:
    """The verdict, and the files that need a module which the sandbox lacks."""
    suite = Suite(task.cases)
    if len(files) == 1:
        return suite.run(next(iter(files.values())))[0], None
    verdict, probed = suite.run(f"{_LOADER}\n_left_out = _load({files!r})\n", ["_left_out"])
    return verdict, next((o.value() for o in probed if isinstance(o, Returned)), None)
