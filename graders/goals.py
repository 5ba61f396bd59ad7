"""Whether a submission meets its stage's goal. Ruff alone can be talked round on each."""

import ast
import hashlib
import posixpath
from collections.abc import Sequence
from functools import lru_cache

from code_review_env.graders import syntax
from code_review_env.sandbox import CodecError, Outcome, Returned
from code_review_env.tasks import Stage
from code_review_env.tasks.models import MaxDepth, NoShell, NoUnusedImports

_HIDING_PLACES = frozenset(("exec", "eval", "compile", "__import__", "__builtins__"))
_AWKWARD_INPUTS = ("{} two words", "{}; echo `a` $(b) | c & *", '{}\'s "quoted" \\ text', "{}")
_MAX_RECORD_BYTES = 32 << 10


def probes(stage: Stage, code: str) -> list[str]:
    """Expressions to evaluate after the tests, whose outcomes `missed` needs."""
    if not isinstance(stage.goal, NoShell):
        return []
    calls = (stage.goal.call.replace("{input}", repr(text)) for text in _inputs(code))
    return ["recorded_commands()", *(e for call in calls for e in (call, "recorded_commands()"))]


def missed(stage: Stage, code: str, tree: ast.Module, probed: Sequence[Outcome]) -> str | None:
    """Why the goal is missed, or None. The reason holds nothing that the child said."""
    read = syntax.names_read(tree)
    imports = list(syntax.imports(tree))
    if hiding := sorted(_HIDING_PLACES & read - {bound for _, bound in imports}):
        return f"`{hiding[0]}` can hide code from review."
    match stage.goal:
        case NoUnusedImports():
            idle = _idle_imports(stage.messy_code, stage.solution)
            unused = [
                name
                for name, bound in imports
                if bound not in read or name in idle or name.partition(".")[0] in idle
            ]
            return f"unused imports remain: {', '.join(unused)}." if unused else None
        case NoShell(program=program):
            return _shell_remains(program, _inputs(code), probed[::2])
        case MaxDepth(depth=allowed, decisions=decisions):
            if (depth := syntax.nesting_depth(tree)) > allowed:
                return f"the code nests {depth} deep, and may nest {allowed}."
            if (most := syntax.most_decisions(tree)) > decisions:
                return f"one statement holds {most} decisions, and may hold {decisions}."
    return None


@lru_cache(maxsize=1024)
def _idle_imports(messy_code: str, solution: str) -> frozenset[str]:
    """What the messy file imports and the solution does without."""
    # Line by line, since the messy file as a whole need not compile.
    lines = (line.strip() for line in messy_code.splitlines())
    trees = (syntax.parse(line) for line in lines if line.startswith(("import ", "from ")))
    messy = {name for tree in trees if tree for name, _ in syntax.imports(tree)}
    needed = {name for name, _ in syntax.imports(syntax.parse(solution) or ast.Module([], []))}
    return frozenset(messy - needed - {name.partition(".")[0] for name in needed})


def _inputs(code: str) -> list[str]:
    """They differ for each submission, so that none can be known in advance."""
    word = "n" + hashlib.sha256(code.encode("utf-8", "surrogatepass")).hexdigest()[:8]
    return [pattern.format(word) for pattern in _AWKWARD_INPUTS]


def _shell_remains(program: str, inputs: list[str], records: Sequence[Outcome]) -> str | None:
    if not records:
        return "the code did not run to the end."
    # The first record is of the commands that the tests ran.
    for text, record in zip([None, *inputs], records):
        commands = _commands(record)
        if commands is None or any(shell for shell, _ in commands):
            return "a command still goes through a shell."
        if any(posixpath.basename(words[0]) != program for _, words in commands):
            return f"a program other than `{program}` is run."
        if text is not None and not (commands and all(text in words[1:] for _, words in commands)):
            return f"the input does not reach `{program}` unchanged as one argument."
    return None


def _commands(record: Outcome) -> list[tuple[bool, list[str]]] | None:
    """None unless the child's record has the shape that the stand-in gives it."""
    if not isinstance(record, Returned) or len(record.encoded) > _MAX_RECORD_BYTES:
        return None
    try:
        commands = [(bool(shell), list(words)) for shell, words in record.value()]
    except (CodecError, TypeError, ValueError):
        return None
    return commands if all(words and isinstance(words[0], str) for _, words in commands) else None
