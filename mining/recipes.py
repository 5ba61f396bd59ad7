"""Turns what is known of a commit into tasks. Nothing is run, so a new recipe reuses old facts."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from pydantic import BaseModel

from code_review_env.authoring.generator.source import digest
from code_review_env.mining.facts import Tried
from code_review_env.mining.history import Commit
from code_review_env.mining.project import Project
from code_review_env.repositories.edits import tree_diff
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree, object_id
from code_review_env.tasks.pull_requests import Defect, PullRequestTask, with_defects

_REPEATS = "has only defects that an earlier commit has"

# Each gives the defects of every pull request that it makes.
RECIPES: dict[str, Callable[[Tried], Sequence[Sequence[Defect]]]] = {
    "sound": lambda tried: [()] if tried.is_sound else [],
    "as made": lambda tried: [tried.real] if tried.real else [],
    "planted": lambda tried: tried.planted,
}


class Mined(BaseModel, frozen=True):
    """What a commit gave. Its trees are git's, with these files in place of git's own."""

    env: str = "pr"
    skipped: str = ""
    tasks: tuple[PullRequestTask, ...] = ()
    base: dict[str, str] = {}
    mended: dict[str, str] = {}
    removed: tuple[str, ...] = ()  # from both
    setup: Setup = Setup()


def mined_from(project: Project, commit: Commit, tried: Tried) -> Mined:
    if tried.skipped:
        return Mined(skipped=tried.skipped)
    ground = tried.ground
    base, mended = ground.trees(project.history, commit)
    return Mined(
        tasks=tuple(_pull_requests(project, commit, tried, base, mended)),
        base={path: base.text(path) for path in ground.base},
        mended={path: mended.text(path) for path in ground.mended},
        removed=ground.removed,
        setup=ground.setup,
    )


def without_repeats(made: Iterable[tuple[Commit, Mined]]) -> Iterator[tuple[Commit, Mined]]:
    """A defect that two commits were given stays with the first, or one would give it away."""
    seen: set[object] = set()
    for commit, mined in made:
        marks = [(task, {_mark(d) for d in task.defects if not d.is_real}) for task in mined.tasks]
        tasks = tuple(task for task, own in marks if seen.isdisjoint(own))
        seen.update(mark for _, own in marks for mark in own)
        if len(tasks) < len(marks):
            is_mixed = any(task.defects for task in tasks)
            mined = Mined(**vars(mined) | {"tasks": tasks}) if is_mixed else Mined(skipped=_REPEATS)
        yield commit, mined


def _mark(defect: Defect) -> object:
    faulty = " ".join("".join(edit.text for edit in defect.edits).split())
    return defect.path, defect.kind, faulty or defect.witness


def _pull_requests(
    project: Project, commit: Commit, tried: Tried, base: Tree, mended: Tree
) -> Iterator[PullRequestTask]:
    title, description = project.history.title_and_description(commit)
    ground = tried.ground
    for defects in (defects for recipe in RECIPES.values() for defects in recipe(tried)):
        head = with_defects(mended, defects)
        edits = [edit for defect in defects for edit in defect.edits]
        # Hidden things go into the id, so that no one can work out which id is the sound one.
        name = digest(tried.seed, project.name, commit.sha, mended.id, edits)
        yield PullRequestTask(
            id=f"pr-{name[:12]}",
            env="pr",
            split="train",
            program=f"{project.name}@{commit.sha[:12]}",
            difficulty=tried.difficulty,
            repo=project.name,
            commit=commit.sha,
            date=commit.date,
            number=commit.number,
            title=title,
            description=description,
            defects=tuple(sorted(defects, key=lambda defect: (defect.path, defect.lines))),
            files=tuple(base.differences(head)),
            diff=tree_diff(base, head),
            base=base.id,
            mended=mended.id,
            setup=object_id(ground.setup.model_dump_json().encode()),
            requirements=ground.requirements,
            python=ground.python,
            runner=ground.runner,
            needs=ground.needs,
        )
