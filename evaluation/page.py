"""A report as one HTML file, with no script and nothing to fetch."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from code_review_env.environments import spec_of, specs
from code_review_env.evaluation import table, transcripts
from code_review_env.evaluation.runs import Episode, Run
from code_review_env.evaluation.summary import Figures
from code_review_env.registry import ENVS
from code_review_env.tasks.field_types import DIFFICULTIES
from code_review_env.tasks.files import write_lines


def write_page(path: Path, runs: Sequence[Run], summaries: Sequence[Figures]) -> None:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (table.number, table.span, table.percent, table.rate, table.rows_of, table.tally)
    for function in (
        *filters,
        table.agent_of,
        table.conclusion,
        transcripts.turns,
        transcripts.spelled_out,
    ):
        templates.filters[function.__name__] = function
    most = transcripts.longest_text(episode for run in runs for episode in run.episodes.values())
    templates.filters["clipped"] = partial(transcripts.clipped, most=most)

    def load(file: Path) -> Template:
        return templates.from_string(file.read_text(encoding="utf-8"))

    reports = {spec.name: spec.report for spec in specs() if spec.report}
    page = templates.get_template("report.html").render(
        summaries=summaries,
        runs=runs,
        difficulties=DIFFICULTIES,
        reports=reports,
        own_sections={env: load(report.template) for env, report in reports.items()},
        own_views={
            env: load(r.episode_template) for env, r in reports.items() if r.episode_template
        },
        title_of=_title,
        scores=_side_by_side(summaries),
        outcomes=[_by_outcome(run) for run in runs],
    )
    write_lines(path, [page.encode("utf-8", "replace")])


def _title(runs: Sequence[Run], task_id: str) -> str:
    """An older file has no titles, but an environment's view of an episode may."""
    for run in runs:
        if not (task := run.header.tasks.get(task_id)):
            continue
        if task.title:
            return task.title
        report, episode = spec_of(task.env).report, run.episodes.get((task_id, 0))
        if report and episode and (view := report.view(task, episode)) and view["title"]:
            return str(view["title"])
    return ""


def _side_by_side(summaries: Sequence[Figures]) -> list[list[tuple[int, Figures]]]:
    """For each environment and difficulty, the runs that have it, each with its number."""
    rows = [(number, row) for number, s in enumerate(summaries) for row in table.rows_of(s)]
    groups = (
        [(number, row) for number, row in rows if (row["env"], row["difficulty"]) == (env, level)]
        for env in ("all", *ENVS)
        for level in ("all", *DIFFICULTIES)
    )
    return [group for group in groups if group]


def _by_outcome(run: Run) -> dict[str, list[Episode]]:
    return {
        "Unscored": [episode for episode in run.episodes.values() if episode.score is None],
        "Not passed": [episode for episode in run.scored if episode.score != 1],
        "Passed": [episode for episode in run.scored if episode.score == 1],
    }
