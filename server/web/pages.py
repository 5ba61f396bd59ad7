"""Which environments have a tab."""

from pkgutil import resolve_name

from code_review_env.environments import specs
from code_review_env.environments.page import Page


def pages() -> dict[str, Page]:
    return {spec.name: resolve_name(spec.page) for spec in specs() if spec.page}
