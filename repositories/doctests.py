"""Runs the examples in a repository's README, docs and docstrings."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from code_review_env.parsing import parse_quietly
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Limits, Opening, Run

_LIMITS = Limits(cpu_seconds=10, wall_seconds=20)
_MOST_CHARS = 60_000
_PROSE = re.compile(r"(?i)\.(md|rst|txt|markdown)$|(^|/)readme$")
_FENCE = re.compile(r"(?m)^[ \t]*(```|~~~).*")  # which would pass for expected output
_FAILURE = re.compile(r"(?m)^failed example (.*)")
_SCRIPT = """import doctest, importlib, sys
class Runner(doctest.DocTestRunner):
    def report_failure(self, out, test, example, *_):
        print("\\nfailed example", test.name, repr(example.source), file=sys.__stdout__)
    report_unexpected_exception = report_failure
flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL
for path, module, text in {examples!r}:
    try:
        names = dict(vars(importlib.import_module(module))) if module else {{}}
        test = doctest.DocTestParser().get_doctest(text, names, path, None, 0)
        Runner(optionflags=flags).run(test, out=len)
    except BaseException:
        print("\\nfailed example", path)
"""


class Examples(NamedTuple):
    path: str
    module: str  # whose names they may use
    text: str


def examples_in(workspace: Workspace, names: Collection[str]) -> list[Examples]:
    """As many as are quick to run. Those that use one of the names come first, then READMEs."""

    def rank(examples: Examples) -> tuple[bool, bool]:
        return not any(
            name in examples.text for name in names
        ), "readme" not in examples.path.lower()

    room = _MOST_CHARS
    return [
        e
        for e in sorted(_all(workspace), key=rank)
        if (room := room - len(e.text)) >= 0 or not rank(e)[0]
    ]


def failing_examples(
    workspace: Workspace, examples: list[Examples], overlay: Mapping[str, bytes] | None = None
) -> set[str]:
    if not examples:
        return set()
    script = _SCRIPT.format(examples=list(map(tuple, examples)))
    module = next((each.module for each in examples if each.module), "doctest")
    opening = Opening(f"import doctest\n__import__({module!r})")
    result = workspace.run(Run(_LIMITS, script, overlay=overlay or {}, opening=opening))
    return {*_FAILURE.findall(result.output), *filter(None, [result.stopped])}


def _all(workspace: Workspace) -> Iterator[Examples]:
    tree = workspace.tree
    for path in sorted(p for p in tree if p.endswith(".py") or _PROSE.search(p)):
        if b">>> " not in tree[path]:
            continue
        if not path.endswith(".py"):
            yield Examples(path, "", _FENCE.sub("", tree.text(path).replace("\r", "")))
            continue
        try:
            nodes = list(ast.walk(parse_quietly(tree.text(path).removeprefix("\ufeff"))))
        except SyntaxError:
            continue
        for node in nodes:
            kinds = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
            if isinstance(node, kinds) and ">>> " in (text := ast.get_docstring(node) or ""):
                yield Examples(path, workspace.setup.module_of(path), text)
