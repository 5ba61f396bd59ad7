"""The prompt for a model that has no tools, and can only write its answer out."""

from functools import singledispatch

from code_review_env.environments import spec_of
from code_review_env.models import EpisodeObservation


def text_prompt(seen: EpisodeObservation) -> str:
    _ = spec_of(seen.env).environment_type  # loading it registers its own wording, if it has one
    return without_tools(seen)


@singledispatch
def without_tools(seen: EpisodeObservation) -> str:
    """An environment whose `prompt` speaks of tools registers its observation's type here."""
    return seen.prompt
