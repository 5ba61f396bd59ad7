"""A report as text."""

from collections.abc import Iterator, Mapping, Sequence

from code_review_env.environments import specs
from code_review_env.evaluation.estimates import FEWEST_PROGRAMS
from code_review_env.evaluation.summary import Figures
from code_review_env.formatting import number, percent, printable, rate, span

__all__ = ["as_text", "number", "percent", "printable", "rate", "rows_of", "span"]


def rows_of(figures: Figures) -> list[Figures]:
    """The whole, where it has several environments, and then the groups."""
    groups: list[Figures] = figures["groups"]
    whole = {**figures, "env": "all", "difficulty": "all", "floor": None}
    return [whole, *groups] if len({group["env"] for group in groups}) > 1 else groups


def conclusion(summary: Figures) -> str:
    """Which of this run and the first is better, and how surely."""
    comparison = summary["comparison"]
    names, gain, bounds = (
        [summary["run"], comparison["against"]],
        comparison["mean"],
        comparison["interval"],
    )
    if not comparison["tasks"]:
        return f"{' and '.join(names)} can't be compared. No task has a score in both."
    on = f"on the {comparison['tasks']} task{'s' * (comparison['tasks'] > 1)} that both scored"
    if not gain:
        return f"{' and '.join(names)} score the same {on}."
    if gain < 0:
        names, bounds = names[::-1], bounds and [-bound for bound in bounds[::-1]]
    lead = f"by {number(abs(gain))} {on}"
    if not bounds:
        return f"{names[0]} is ahead of {names[1]} {lead}, which are too few to say how surely."
    if bounds[0] > 0 and comparison["programs_that_differ"] < FEWEST_PROGRAMS:
        return f"{names[0]} is ahead of {names[1]} {lead}, but too few differ to say how surely."
    margin = f"(95% interval {span(bounds, '+')})"
    if bounds[0] > 0:
        return f"{names[0]} is better than {names[1]}, {lead} {margin}."
    return f"{names[0]} is ahead of {names[1]} {lead}, but that may be chance {margin}."


def agent_of(summary: Figures) -> str:
    """The kind of agent, and whether it had tools: by default that depends on the environment."""
    settings, with_tools = summary["settings"], summary["with_tools"]
    if settings["agent"] == "rules":
        return "the rule-based agent"
    if settings["agent"] == "command":
        limit = f" and {settings['time_limit']} s an episode" if settings["time_limit"] else ""
        return f"a command, with tools over MCP{limit}"
    if settings["tools"] or 0 < with_tools == summary["episodes"]:
        return "a model with tools"
    return f"a model with tools in {with_tools} episodes" if with_tools else "a model without tools"


def tally(counts: Mapping[str, int]) -> str:
    """The most common first."""
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in ranked)


def as_text(summaries: Sequence[Figures]) -> str:
    blocks = [printable(conclusion(summary)) for summary in summaries[1:]]
    blocks += ["\n".join(_run(summary)) for summary in summaries]
    blocks += ["\n".join(_comparison(summary)) for summary in summaries[1:]]
    return "\n\n".join(filter(None, blocks))


def _run(summary: Figures) -> Iterator[str]:
    settings = summary["settings"]
    yield printable(
        f"{summary['run']}: {settings['model']} on {settings['pack']} "
        f"(digest {settings['pack_digest']})"
    )
    yield (
        "{episodes} episodes, {unscored} unscored, {unplayed} not yet played. "
        "{answers} answers, {unreadable} unreadable, {cut_off} cut off, {filtered} filtered."
        # We don't see the tokens that a command spends.
        + " Tokens: {prompt_tokens} in, {completion_tokens} out."
        * (settings["agent"] == "model")
    ).format_map(summary)
    tallies = (f" {n.title()}: {tally(summary[n])}." for n in ("endings", "slips") if summary[n])
    yield f"Played by {agent_of(summary)}.{''.join(tallies)}"
    if summary["damaged_last_line"]:
        yield "The file's last line is damaged, and is left out. `eval` plays its episode again."
    if sent := summary["sampling_sent"]:
        yield printable(f"The endpoint refused the run's sampling settings, and was sent {sent}.")
    if not summary["tasks"]:
        return
    ks = dict.fromkeys(["1", [*summary["pass_at"]][-1]])
    head = ["mean", "95% interval", "blind floor", *(f"pass@{k}" for k in ks)]
    shares = ("always", "sometimes", "never")
    rows = [
        [
            *_group(row),
            number(row["mean"]),
            span(row["interval"]),
            number(row["floor"] and row["floor"]["mean"]),
            *(number(row["pass_at"].get(k)) for k in ks),
            *(percent(row["trainability"][share]) for share in shares),
        ]
        for row in rows_of(summary)
    ]
    yield from _aligned([*head, *shares], rows)
    for spec in specs():
        if spec.report and (figures := summary[spec.name]):
            yield from spec.report.lines(figures)
            yield from _in_columns(spec.report.table(figures), "<")


def _comparison(summary: Figures) -> Iterator[str]:
    comparison = summary["comparison"]
    if not comparison["tasks"]:
        return
    yield printable(f"What {summary['run']} gains on {comparison['against']}:")
    counts = ("better", "same", "worse")
    rows = [
        [
            *_group(row),
            number(row["mean"], "+"),
            span(row["interval"], "+"),
            *(str(row[count]) for count in counts),
        ]
        for row in rows_of(comparison)
    ]
    yield from _aligned(["difference", "95% interval", *counts], rows)


def _group(row: Figures) -> list[str]:
    return [row["env"], row["difficulty"], str(row["tasks"])]


def _aligned(head: list[str], rows: list[list[str]]) -> Iterator[str]:
    return _in_columns([["env", "difficulty", "tasks", *head], *rows], "<<")


def _in_columns(table: list[list[str]], first_sides: str) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*table)]
    for row in table:
        cells = zip(row, first_sides + ">" * len(row), widths)
        yield "  ".join(f"{cell:{side}{width}}" for cell, side, width in cells)
