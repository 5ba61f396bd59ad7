"""The rule-based agent as a reviewer."""

import ast
import re

from code_review_env.graders.syntax import parse_or_none
from code_review_env.models import CodeReviewAction, Diff
from code_review_env.repositories.diffs import parse_diff, read_diff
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


def review(diff: Diff) -> CodeReviewAction:
    lines = (line for file in parse_diff(diff.diff_text) for line in file.lines)
    added = "\n".join(line.text for line in lines if line.mark == "+")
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
    tree = parse_or_none(code)
    statements = (
        (n for n in tree.body if not isinstance(n, ast.Import | ast.ImportFrom)) if tree else None
    )
    return code if statements is None else [ast.dump(node) for node in statements]
