"""Which environments have a tab."""

from pkgutil import resolve_name

from code_review_env.environments import specs
from code_review_env.environments.episodes.page import Page


def pages() -> dict[str, Page]:
    """In the order of their tabs."""
    found = [(spec.name, resolve_name(spec.page)) for spec in specs() if spec.page]
    return dict(sorted(found, key=lambda named: not named[1].is_first))
