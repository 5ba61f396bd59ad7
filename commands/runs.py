"""`eval`, `report` and `export`."""

import argparse
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from code_review_env.commands import PACK_HELP, SPLITS, add_command, add_task_filters
from code_review_env.errors import UserError

if TYPE_CHECKING:
    from code_review_env.tasks import Pack

SAMPLING_TEMPERATURE = 0.8


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "eval", eval_)
    add, count = parser.add_argument, at_least(1, int)
    add("pack", help=PACK_HELP)
    add("--out", type=Path, required=True, metavar="RUN.jsonl", help="goes on if it exists")
    add("--agent", type=str.lower, choices=("model", "rules"), default="model")
    add_task_filters(parser)
    add("--split", type=str.lower, choices=SPLITS, help="default: all")
    add(
        "--origin",
        type=str.lower,
        choices=("real", "planted", "regression", "introduced", "found", "injected", "omitted"),
        help="only pull requests with such a defect, and their sound siblings",
    )
    add("--limit", type=count, help="play only this many tasks, spread over the pack")
    add("--seed", type=int, default=0, help="draws the tasks for --limit (default: 0)")
    add("--samples", type=count, default=1, help="episodes for each task (default: 1)")
    add("--concurrency", type=count, default=8, help="episodes at once (default: 8)")
    add("--url", help="play on this server, not in this process")
    add(
        "--command",
        dest="agent_command",
        metavar="CMD",
        help="play with this program, run for each episode with MCP_URL and PROMPT_FILE set",
    )

    model = parser.add_argument_group("the model (key: HF_TOKEN or OPENAI_API_KEY)")
    add = model.add_argument
    add("--model", help="default: MODEL_NAME")
    add("--base-url", help="default: API_BASE_URL, or Hugging Face's router")
    add(
        "--temperature",
        type=at_least(0, float),
        help=f"default: 0, or {SAMPLING_TEMPERATURE} with several samples",
    )
    add_max_tokens(model)
    add("--extra-body", type=json_object, metavar="JSON", help="more fields for each request")
    add("--retries", type=at_least(0, int), default=5, help="for one call (default: 5)")
    add(
        "--timeout",
        type=count,
        default=600,
        help="seconds for one call, or for one episode of a --command (default: 600)",
    )
    add = model.add_mutually_exclusive_group().add_argument
    add(
        "--diff-only",
        dest="tools",
        action="store_const",
        const=False,
        help="give it no tools: a pull request is one turn",
    )
    add("--tools", action="store_const", const=True, help="answer by tool calls in every env")

    parser = add_command(commands, "report", report)
    parser.add_argument("runs", type=Path, nargs="+", metavar="RUN")
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page with plots")

    parser = add_command(commands, "export", export)
    parser.add_argument("runs", type=Path, nargs="+", metavar="RUN")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="JSON lines")
    parser.add_argument(
        "--min-reward", type=at_least(0, float), default=0, metavar="X", help="default: all"
    )


def add_max_tokens(parser: Any) -> None:
    """Unless it is given, `is_default_limit` is true, and the tasks may call for more."""

    class Given(argparse.Action):
        def __call__(self, _: Any, namespace: Any, value: Any, flag: Any = None) -> None:
            namespace.max_tokens, namespace.is_default_limit = value, False

    about = "for one answer (default: 1024, or 4096 with pr tasks)"
    count = at_least(1, int)
    parser.add_argument("--max-tokens", type=count, default=1024, action=Given, help=about)
    parser.set_defaults(is_default_limit=True)


def eval_(arguments: argparse.Namespace) -> int:
    """Run a model, a program or the rules over a pack. The same command goes on after a stop."""
    import asyncio

    from code_review_env.evaluation.runs import read_run
    from code_review_env.evaluation.summary import summarize
    from code_review_env.evaluation.table import as_text

    asyncio.run(_evaluate(arguments))
    run = read_run(arguments.out)
    print(as_text(summarize([(str(arguments.out), run)])))
    if left := run.planned - len(run.scored):
        print(f"{left} episodes have no score. The same command plays them.", file=sys.stderr)
    return int(left > 0)


async def _evaluate(arguments: argparse.Namespace) -> None:
    from code_review_env.evaluation.runs import RunSettings
    from code_review_env.tasks import open_pack

    _require_one_agent(arguments)
    pack = open_pack(arguments.pack)

    from code_review_env.evaluation.agents import Agent, ModelAgent
    from code_review_env.evaluation.outside_agent import CommandAgent
    from code_review_env.evaluation.rules import RuleAgent
    from code_review_env.evaluation.runner import Evaluation
    from code_review_env.formatting import without_secrets

    async def record(player: Agent | CommandAgent, **about_agent: Any) -> None:
        flags = ("agent", "env", "split", "difficulty", "limit", "samples", "seed", "origin")
        given = {flag: getattr(arguments, flag) for flag in flags} | about_agent
        settings = RunSettings(pack=pack.name, pack_digest=pack.digest, **given)
        evaluation = Evaluation(pack, player, settings, arguments.url)
        await evaluation.record(arguments.out, arguments.concurrency)

    if (command := arguments.agent_command) is not None:
        about = {"model": without_secrets(command), "time_limit": arguments.timeout}
        return await record(CommandAgent(command, arguments.timeout), agent="command", **about)
    if arguments.agent == "rules":
        return await record(RuleAgent(), model="rules")
    sampling = {f: getattr(arguments, f) for f in ("temperature", "max_tokens", "extra_body")}
    if arguments.temperature is None:
        sampling["temperature"] = SAMPLING_TEMPERATURE if arguments.samples > 1 else 0.0
    if arguments.is_default_limit:
        sampling["max_tokens"] = _default_max_tokens(arguments, pack)
    agent = ModelAgent(
        arguments.model,
        arguments.base_url,
        retries=arguments.retries,
        timeout=arguments.timeout,
        is_default_limit=arguments.is_default_limit,
        **sampling,
    )
    try:
        base_url = without_secrets(agent.base_url).rstrip("/")
        await record(agent, model=agent.model, base_url=base_url, tools=arguments.tools, **sampling)
    finally:
        await agent.close()


def _default_max_tokens(arguments: argparse.Namespace, pack: "Pack") -> int:
    """A run that was begun under the lower default goes on under it."""
    from code_review_env.environments.episodes.sampling import matching
    from code_review_env.evaluation.parameters import DEFAULT_MAX_TOKENS, default_max_tokens
    from code_review_env.evaluation.runs import header_of

    entries = matching(pack, arguments.env, arguments.difficulty, arguments.split, arguments.origin)
    begun = header_of(arguments.out)
    if begun and begun.settings.max_tokens == DEFAULT_MAX_TOKENS:
        return DEFAULT_MAX_TOKENS
    return default_max_tokens(entry.env for entry in entries)


def _require_one_agent(arguments: argparse.Namespace) -> None:
    command, is_rules = arguments.agent_command, arguments.agent == "rules"
    if command is not None and (is_rules or not command.strip()):
        raise UserError("Give --command a program to run, and leave out --agent.")
    if (command or is_rules) and (
        arguments.model or arguments.base_url or arguments.tools is not None
    ):
        raise UserError(
            f"{'--command' if command else '--agent rules'} asks no model: "
            "leave out --model and --base-url, and --tools or --diff-only."
        )


def report(arguments: argparse.Namespace) -> int:
    """Show runs, and compare each with the first."""
    from code_review_env.evaluation.page import write_page
    from code_review_env.evaluation.runs import read_run
    from code_review_env.evaluation.summary import summarize
    from code_review_env.evaluation.table import as_text

    runs = [read_run(path) for path in arguments.runs]
    summaries = summarize([(str(path), run) for path, run in zip(arguments.runs, runs)])
    if page := arguments.html:
        # `report --html a.jsonl b.jsonl` is an easy slip, and would overwrite a run.
        if ".jsonl" in page.name.lower() or page.resolve() in map(Path.resolve, arguments.runs):
            raise UserError(f"{page} is a run's name. Give --html a name such as report.html.")
        write_page(page, runs, summaries)
        print(f"Wrote {page}", file=sys.stderr)
    print(json.dumps(summaries, indent=2) if arguments.json else as_text(summaries))
    return 0


def export(arguments: argparse.Namespace) -> int:
    """Write episodes as chat messages with their tools, for supervised fine-tuning."""
    from code_review_env.evaluation.export import conversations
    from code_review_env.evaluation.runs import header_of, read_run
    from code_review_env.tasks.files import write_lines

    if header_of(arguments.out):
        raise UserError(f"{arguments.out} is a run. Give --out another name.")
    runs = [read_run(path) for path in arguments.runs]
    if not (rows := [row for run in runs for row in conversations(run, arguments.min_reward)]):
        raise UserError(f"No episode has a reward of {arguments.min_reward:g} or more.")
    write_lines(arguments.out, (json.dumps(row).encode() for row in rows))
    print(f"Wrote {len(rows)} conversation{'s' * (len(rows) != 1)} to {arguments.out}")
    return 0


def at_least(least: int, kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"must be a number from {least} up")
        return value

    return number


def json_object(text: str) -> dict[str, Any]:
    try:
        if isinstance(fields := json.loads(text), dict):
            return fields
    except ValueError:
        pass
    raise argparse.ArgumentTypeError('must be a JSON object, such as {"top_p": 0.9}')
