"""Writes the vetted pack, and the page on which a person can read what `vet` did."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from code_review_env import evaluation
from code_review_env.environments.pr.annotated_diff import Note, annotated
from code_review_env.mining.store import Content, Store, sorted_rows, stored
from code_review_env.repositories.snapshots import archive_path
from code_review_env.tasks import Entry, Pack
from code_review_env.tasks.files import write_lines
from code_review_env.tasks.in_repositories import RepositoryTask
from code_review_env.vetting.records import FOUND, Outcome, Record
from code_review_env.vetting.vet import Vetting

PAGE = "vetting.html"


def write_vetted(pack: Pack, vetting: Vetting, out: Path) -> None:
    """A repository that hasn't changed keeps its archive, byte for byte."""
    entries: dict[str, list[Entry]] = defaultdict(list)
    for entry in pack:
        entries[entry.repo].append(entry)
    for folder in {entry.folder for entry in pack if entry.folder and entry.repo}:
        for kept in (folder / name for name in ("plans", "licences")):
            if kept.is_dir():
                shutil.copytree(
                    kept, out / kept.name, dirs_exist_ok=True, copy_function=shutil.copyfile
                )
    (out / "tasks.jsonl").unlink(missing_ok=True)
    store, rows = Store(out), list(entries.pop("", []))
    for repo, own in entries.items():
        changed = {
            key: case
            for key, case in vetting.cases.items()
            if key[0] == repo and (vetting.is_left_out(key) or case.family.mended.id != key[2])
        }
        if not changed and len({entry.folder for entry in own}) == 1 and own[0].folder:
            archive_path(out, repo).parent.mkdir(exist_ok=True)
            shutil.copyfile(archive_path(own[0].folder, repo), archive_path(out, repo))
            rows += own
            continue
        tasks: list[tuple[RepositoryTask, Content]] = [
            (task, stored(task))
            for entry in own
            if isinstance(task := entry.task(), RepositoryTask)
            and (
                entry.env != "pr"
                or entry.retired
                or (repo, task.commit, task.mended) not in changed
            )
        ]
        for key, case in changed.items():
            tasks += () if vetting.is_left_out(key) else case.family.with_contents()
        rows += store.put_archive(repo, tasks)
        plan = store.plans.get(repo) or store.plan_for(own, len(entries))
        vetted = sorted({*plan.vetted, *(key[1] for key in changed)})
        store.keep_plan(repo, plan.model_copy(update={"vetted": tuple(vetted)}))
    write_lines(out / "tasks.jsonl", sorted_rows(rows))


def write_page(records: Mapping[str, Record], out: Path) -> None:
    folders = [Path(__file__).parent, Path(evaluation.__file__).parent]
    templates = Environment(
        loader=FileSystemLoader(folders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    order = list(Outcome)
    page = templates.get_template(PAGE).render(
        records=sorted(records.items(), key=lambda item: (order.index(item[1].outcome), item[0])),
        counts=outcome_counts(records),
        found=FOUND,
        diff_of=lambda r: annotated(r.diff, [Note(r.dispute.path, [r.dispute.line], None)]),
        annotated=annotated,
    )
    write_lines(out / PAGE, [page.encode("utf-8", "replace")])


def outcome_counts(records: Mapping[str, Record]) -> list[tuple[Outcome, int]]:
    counts = Counter(record.outcome for record in records.values())
    return [(outcome, counts[outcome]) for outcome in Outcome if counts[outcome]]
