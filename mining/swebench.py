"""Makes a pack of `repair` tasks from SWE-bench's rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from code_review_env.authoring.generator.source import digest
from code_review_env.errors import UserError
from code_review_env.mining import jobs, store
from code_review_env.mining.facts import REPAIR_VERSION, Repaired
from code_review_env.mining.history import local_copy, name_of
from code_review_env.mining.jobs import Job
from code_review_env.mining.learning import Progress
from code_review_env.mining.project import Project
from code_review_env.mining.recipes import repair_from
from code_review_env.mining.settings import RepositorySettings
from code_review_env.mining.splits import Plan
from code_review_env.mining.store import Store, from_git, stored
from code_review_env.mining.swebench_rows import Row
from code_review_env.mining.swebench_trials import as_its_own_parent, try_row
from code_review_env.mining.workers import Crew, crew_of


class Imported(NamedTuple):
    instance_id: str
    left_out: str = ""  # why
    lost_tests: Sequence[str] = ()  # those that can't pass here, even with the real patch


def import_rows(
    rows: Sequence[Row],
    sources: Sequence[str],
    out: Path,
    progress: Progress = lambda results, unit, total, title: results,
    settings: Mapping[str, RepositorySettings] | None = None,
    cluster: str | None = None,
) -> Iterator[list[Imported]]:
    """For each repository, once its tasks are in the pack. One with no source is on GitHub."""
    given = {name_of(source).lower(): source for source in sources}
    by_repo: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_repo[row.repo].append(row)
    with store.opened(out) as pack, crew_of(cluster) as crew:
        for repo, own in by_repo.items():
            name = name_of(repo)
            try:
                with local_copy(given.get(name.lower(), f"https://github.com/{repo}")) as folder:
                    chosen = (settings or {}).get(name, RepositorySettings())
                    project = Project(name, folder, 0, settings=chosen)
                    imported = _import(pack, project, own, crew, progress)
            except UserError as error:
                imported = [Imported(row.instance_id, f"{repo}: {error}") for row in own]
            yield imported


def _import(
    pack: Store, project: Project, rows: Sequence[Row], crew: Crew, progress: Progress
) -> list[Imported]:
    history = project.history
    name, journal = pack.journal(project.name, history.root())
    project = Project(name, project.folder, 0, settings=project.settings)
    left_out, work = {}, {}
    for row in rows:
        if base := history.commit(row.base_commit):
            work[row.instance_id] = Job(
                f"row {REPAIR_VERSION} {digest(row, project.settings)[:16]}", base, row
            )
        else:
            left_out[row.instance_id] = "Its repository lacks the base commit"
    # By date, since neighbours share most of what is compiled and installed.
    if left := sorted(
        (j for j in work.values() if j.key not in journal.entries), key=lambda j: j.commit.date
    ):
        mapper = crew.mapper(history, ["HEAD", *(job.commit.sha for job in left)])
        results = mapper(project, partial(jobs.attempt, try_row), left)
        ids = {job.key: id_ for id_, job in work.items()}
        for key, value, error in progress(results, "rows", len(left), name):
            if error:
                left_out[ids[key]] = (
                    f"It failed unexpectedly, and the next run tries it again. {error}"
                )
            else:
                journal.add(key, value)
    tasks = {task.id: (task, stored(task)) for task in pack.tasks_of(name)}
    for id_, job in ((id_, job) for id_, job in work.items() if id_ not in left_out):
        commit = as_its_own_parent(job.commit)
        mined = repair_from(project, commit, Repaired(**journal.entries[job.key]["fact"]), id_)
        left_out |= {id_: mined.skipped} if mined.skipped else {}
        for task in mined.tasks:
            split = tasks[id_][0].split if id_ in tasks else "test"
            tasks[id_] = task.model_copy(update={"split": split}), from_git(history, commit, mined)
    if tasks:
        pack.keep_plan(name, pack.plans.get(name, Plan(root=history.root(), split="test")))
        pack.keep_licence(name, history.tree("HEAD"))
        pack.put(name, tasks.values())
    return [
        Imported(id_, left_out[id_])
        if id_ in left_out
        else Imported(id_, "", journal.entries[work[id_].key]["lost"])
        for id_ in (row.instance_id for row in rows)
    ]
