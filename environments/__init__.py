"""One home for each environment, and what they share.

A home's `__init__.py` holds its `Spec` and imports no OpenEnv, so that `check` and `grade` start
at once. Its `episode.py` holds the rules.
"""

from typing import Any, cast

from code_review_env.environments.episodes.spec import Checked, Facts, Spec
from code_review_env.registry import ENVS, declared, register, unregister

__all__ = ["Checked", "Facts", "Spec", "register", "spec_of", "specs", "unregister"]


def spec_of(name: str) -> Spec[Any]:
    """Raises UserError for a name that the table doesn't have."""
    return cast(Spec[Any], declared(name))


def specs() -> list[Spec[Any]]:
    return [spec_of(name) for name in ENVS]
