"""Matches the git repositories that `vet` is given with those of a pack."""

from collections.abc import Sequence
from contextlib import ExitStack

from code_review_env.errors import UserError
from code_review_env.mining.history import history_of, local_copy, shown_source
from code_review_env.mining.project import Project
from code_review_env.mining.sources import listed
from code_review_env.tasks import Pack
from code_review_env.tasks.pull_requests import PullRequestTask


def projects_of(pack: Pack, sources: Sequence[str], held: ExitStack) -> dict[str, Project]:
    """By the commits that they have, whatever they are called. A clone lasts as long as `held`."""
    one_of_each = {entry.program: entry for entry in pack.select("pr")}.values()
    commits = {(e.repo, e.task_as(PullRequestTask).commit) for e in one_of_each if sources}
    projects: dict[str, Project] = {}
    for source in listed(sources):
        try:
            folder = held.enter_context(local_copy(source))
        except UserError as error:
            raise UserError(f"{shown_source(source)}: {error}") from None
        known = {commit.sha for commit in history_of(folder).main_line}
        if not (repos := {repo for repo, commit in commits if commit in known}):
            raise UserError(f"{shown_source(source)}: its main line has no commit of this pack.")
        projects |= {repo: Project(repo, folder, 0) for repo in repos}
    return projects
