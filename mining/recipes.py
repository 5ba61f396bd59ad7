"""Turns what is known of a commit into tasks. Nothing is run, so a new recipe reuses old facts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pydantic import BaseModel

from code_review_env.authoring.generator.source import digest
from code_review_env.mining.facts import Ground, Repaired, Tried
from code_review_env.mining.history import Commit
from code_review_env.mining.project import Project
from code_review_env.repositories.edits import tree_diff
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree, object_id
from code_review_env.tasks.pull_requests import Defect, PullRequestTask, with_defects
from code_review_env.tasks.repairs import Exam, RepairTask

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
    tasks: tuple[PullRequestTask | RepairTask, ...] = ()
    base: dict[str, str] = {}
    mended: dict[str, str] = {}
    removed: tuple[str, ...] = ()  # from both
    deleted: tuple[str, ...] = ()  # from mended alone
    setup: Setup = Setup()
    exam: Exam | None = None


def mined_from(project: Project, commit: Commit, tried: Tried) -> Mined:
    if tried.skipped:
        return Mined(skipped=tried.skipped)
    trees = tried.ground.trees(project.history, commit)
    return _on(tried.ground, *trees, tasks=tuple(_pull_requests(project, commit, tried, *trees)))


def repair_from(project: Project, commit: Commit, fact: Repaired, id_: str = "") -> Mined:
    if not fact.exam:
        return Mined(env="repair", skipped=fact.skipped)
    base, mended = fact.ground.trees(project.history, commit)
    task = RepairTask(
        id=id_ or f"repair-{digest(fact.seed, project.name, commit.sha, mended.id)[:12]}",
        env="repair",
        difficulty=fact.difficulty,
        problem=fact.problem,
        exam=object_id(fact.exam.model_dump_json().encode()),
        **_place(project, commit),
        **fact.ground.fields(base, mended),
    )
    return _on(fact.ground, base, mended, env="repair", tasks=(task,), exam=fact.exam)


def _on(ground: Ground, base: Tree, mended: Tree, **fields: Any) -> Mined:
    return Mined(
        base={path: base.text(path) for path in ground.base},
        mended={path: mended.text(path) for path in ground.mended},
        removed=ground.removed,
        deleted=ground.deleted,
        setup=ground.setup,
        **fields,
    )


def _place(project: Project, commit: Commit) -> dict[str, Any]:
    """The pack gives the split."""
    names = {"program": f"{project.name}@{commit.sha[:12]}", "repo": project.name}
    return names | {
        "commit": commit.sha,
        "date": commit.date,
        "number": commit.number,
        "split": "train",
    }


def without_repeats(made: Iterable[tuple[Commit, Mined]]) -> Iterator[tuple[Commit, Mined]]:
    """A defect that two commits were given stays with the first, or one would give it away."""
    seen: set[object] = set()
    for commit, mined in made:
        pulls = (task for task in mined.tasks if isinstance(task, PullRequestTask))
        marks = [(task, {_mark(d) for d in task.defects if not d.is_real}) for task in pulls]
        tasks = tuple(task for task, own in marks if seen.isdisjoint(own))
        seen.update(mark for _, own in marks for mark in own)
        if len(tasks) < len(marks):
            is_mixed = any(task.defects for task in tasks)
            fewer = mined.model_copy(update={"tasks": tasks})
            mined = fewer if is_mixed else Mined(skipped=_REPEATS)
        yield commit, mined


def _mark(defect: Defect) -> object:
    faulty = " ".join("".join(edit.text for edit in defect.edits).split())
    return defect.path, defect.kind, faulty or defect.witness


def _pull_requests(
    project: Project, commit: Commit, tried: Tried, base: Tree, mended: Tree
) -> Iterator[PullRequestTask]:
    title, description = project.history.title_and_description(commit)
    for defects in (defects for recipe in RECIPES.values() for defects in recipe(tried)):
        head = with_defects(mended, defects)
        edits = [edit for defect in defects for edit in defect.edits]
        # Hidden things go into the id, so that no one can work out which id is the sound one.
        name = digest(tried.seed, project.name, commit.sha, mended.id, edits)
        yield PullRequestTask(
            id=f"pr-{name[:12]}",
            env="pr",
            difficulty=tried.difficulty,
            title=title,
            description=description,
            defects=tuple(sorted(defects, key=lambda defect: (defect.path, defect.lines))),
            files=tuple(base.differences(head)),
            diff=tree_diff(base, head),
            **_place(project, commit),
            **tried.ground.fields(base, mended),
        )
