"""The rule-based agent as a mender of programs."""

from code_review_env.environments.episodes.code import TRIES, mend_syntax
from code_review_env.models import CodeFixObservation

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


def fix(observation: CodeFixObservation) -> str:
    """Mends the syntax, and then tries another common slip on each try."""
    code = mend_syntax(observation.broken_code)
    tries = [code] if code != observation.broken_code else []
    tries += [code.replace(slip, mend) for slip, mend in _COMMON_SLIPS if slip in code]
    return (tries or [code])[(TRIES - observation.attempts_left) % (len(tries) or 1)]
