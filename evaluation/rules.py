"""A baseline that needs no model. Like any agent, it sees only observations."""

import ast
import re
import subprocess

from ruff import find_ruff_bin

from code_review_env.evaluation.answers import Answer
from code_review_env.graders.syntax import TooDeep, parse
from code_review_env.models import (
    AnyObservation,
    CodeFixAction,
    CodeFixObservation,
    CodeReviewAction,
    CodeReviewObservation,
    Diff,
    RefactorAction,
)
from code_review_env.server.environments.base import TRIES
from code_review_env.tasks.diffs import read_diff
from code_review_env.tasks.weaknesses import weaknesses

# What a grep-minded reviewer looks for in the added lines.
_TELLTALES = {
    "sql-injection": r"""(?i)f["'].*\b(select|where|insert|delete)\b.*\{""",
    "hardcoded-secret": r"""(?i)(password|secret|api_key)\w*["']?\s*[=:]\s*b?["'][^"'\s]{8,}["']""",
    "unsafe-deserialization": r"\b(pickle|marshal)\.loads?\(|\byaml\.load\(",
    "code-injection": r"(?<![\w.])(eval|exec)\(",
    "command-injection": r"shell=True|\bos\.system\(",
    "unverified-signature": r"""verify(_signature)?["']?\s*[=:]\s*False""",
    "mass-assignment": r"""fields = ["']__all__|\bsetattr\(""",
    "weak-randomness": r"\brandom\.(choices?|randint|randrange|getrandbits)\(",
    "secret-in-log": r"(?i)\blog\w*\.\w+\(.*\b(token|password)\b",
    "timing-attack": r"(?i)(token|secret|signature|digest|_key)\w* == ",
    "redos": r"\([^()]*[+*][^()]*\)[+*]",
    "off-by-one": r"\[\w+ \+ 1\]",
}
_MISSING_COLON = re.compile(
    r"^(\s*(?:def|class|if|elif|else|for|while|try|except|with)\b[^:#\n]*[^:,(\[{\s\\])$"
)
_COMMON_SLIPS = (
    (" > ", " >= "),
    (" < ", " <= "),
    (" != ", " == "),
    (" - 1", ""),
    (" + 1", ""),
    (".append(", ".extend("),
    (" < ", " > "),
    (" or ", " and "),
)


class RuleAgent:
    async def answer(self, observation: AnyObservation) -> Answer:
        if isinstance(observation, CodeReviewObservation):
            assert observation.current_diff is not None
            return Answer(_review(observation.current_diff))
        if isinstance(observation, CodeFixObservation):
            return Answer(CodeFixAction(fixed_code=_fix(observation)))
        return Answer(RefactorAction(code=_refactor(observation.messy_code)))


def _review(diff: Diff) -> CodeReviewAction:
    lines = diff.diff_text.splitlines()
    added = "\n".join(line[1:] for line in lines if line[:1] == "+" and line[:3] != "+++")
    for name, pattern in _TELLTALES.items():
        if re.search(pattern, added):
            weakness = weaknesses()[name]
            comment = f"This looks like {weakness.name} (CWE-{weakness.cwe})."
            return CodeReviewAction(
                action_type="flag_bug", severity=weakness.severity, comment=comment
            )
    trivial = all(_logic(c.before) == _logic(c.after) for c in read_diff(diff.diff_text))
    return CodeReviewAction(action_type="ignore" if trivial else "approve")


def _logic(code: str) -> object:
    tree = _tree(code)
    statements = (
        (n for n in tree.body if not isinstance(n, ast.Import | ast.ImportFrom)) if tree else None
    )
    return code if statements is None else [ast.dump(node) for node in statements]


def _fix(observation: CodeFixObservation) -> str:
    """Mends the syntax, and then tries another common slip on each try."""
    code = _mend_syntax(observation.broken_code)
    tries = [code] if code != observation.broken_code else []
    tries += [code.replace(slip, mend) for slip, mend in _COMMON_SLIPS if slip in code]
    return (tries or [code])[(TRIES - observation.attempts_left) % (len(tries) or 1)]


def _refactor(code: str) -> str:
    code = re.sub(r'f"([^"\n]*)"(?=,[^()]*shell=True)', _as_argument_list, _mend_syntax(code))
    code = re.sub(r",\s*shell=True", "", code)
    for command in (["check", "--fix-only", "--unsafe-fixes", "--select=E,W,F"], ["format"]):
        ruff = [find_ruff_bin(), *command, "--isolated", "--no-cache", "-"]
        done = subprocess.run(ruff, input=code, capture_output=True, encoding="utf-8")
        code = done.stdout if done.returncode == 0 else code
    return code


def _as_argument_list(command: re.Match[str]) -> str:
    words = (f'f"{word}"' if "{" in word else f'"{word}"' for word in command[1].split())
    return f"[{', '.join(words)}]"


def _mend_syntax(code: str) -> str:
    if _tree(code):
        return code
    lines = code.split("\n")
    for number, line in enumerate(lines):
        if line[-1:] not in "(,[{":
            line += ")" * (line.count("(") - line.count(")"))
        lines[number] = _MISSING_COLON.sub(r"\1:", line)
    return "\n".join(lines)


def _tree(code: str) -> ast.Module | None:
    try:
        return parse(code)
    except TooDeep:
        return None
