"""What a solver could send at one stage by copying from the stages before it."""

import ast
import re
from collections.abc import Sequence

from code_review_env.environments.episodes.code import mend_syntax
from code_review_env.graders.syntax import parse_or_none
from code_review_env.tasks import Stage


def copies(earlier: Sequence[Stage], stage: Stage) -> list[str]:
    """Each earlier file and answer, as it is and cut down to what `stage` has."""
    files = [code for s in earlier for code in (mend_syntax(s.messy_code), s.solution)]
    wanted = set(re.findall(r"\w+", stage.solution))
    return list(dict.fromkeys([*files, *filter(None, (_cut(code, wanted) for code in files))]))


def _cut(code: str, wanted: set[str]) -> str:
    """Without the imports and definitions whose names aren't wanted."""
    tree, lines = parse_or_none(code), code.split("\n")
    kept: list[str] = []
    start = 0
    for node in tree.body if tree else ():
        end = node.end_lineno or node.lineno
        if not (names := _names(node)) or names & wanted:
            kept += lines[start:end]
        start = end
    return "\n".join(kept).lstrip("\n") + "\n" if kept else ""


def _names(node: ast.stmt) -> set[str]:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return {name}
    return set()
