"""`vet`."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from code_review_env.commands import PACK_HELP, add_command, positive
from code_review_env.commands.mining import add_repositories, say_what_it_has
from code_review_env.commands.runs import SAMPLING_TEMPERATURE, at_least, json_object
from code_review_env.errors import Conflict, UserError
from code_review_env.formatting import printable

if TYPE_CHECKING:
    from code_review_env.tasks import Pack
    from code_review_env.vetting.players import Player
    from code_review_env.vetting.vet import Vetting

_STATE = ".vetting"


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "vet", vet)
    add = parser.add_argument
    add("pack", help=PACK_HELP)
    add("--out", required=True, metavar="FOLDER", help="goes on if it exists")
    files = {"nargs": "+", "action": "extend", "default": [], "type": Path, "metavar": "FILE"}
    add("--run", **files, help="runs of eval, and files of disputes")  # type: ignore[arg-type]
    add_repositories(parser, "the pack's repositories, whose later commits may hold mends")
    add("--rounds", type=at_least(0, int), metavar="N", help="of reviews by the agent (default: 1)")
    add("--decisions", type=Path, metavar="FILE", help="a person's, which always stand")
    add("--keep-unsettled", action="store_true", help="keep a commit whose label is in doubt")
    add("--concurrency", type=positive, default=8, help="episodes at once (default: 8)")
    agent = parser.add_argument_group("the agent (a model's key: HF_TOKEN or OPENAI_API_KEY)")
    one = agent.add_mutually_exclusive_group()
    one.add_argument("--model", metavar="NAME")
    about = "a program, run for each episode with MCP_URL and PROMPT_FILE set"
    one.add_argument("--command", dest="agent_command", metavar="CMD", help=about)
    add = agent.add_argument
    add("--base-url", help="default: API_BASE_URL, or Hugging Face's router")
    add("--temperature", type=at_least(0, float), default=SAMPLING_TEMPERATURE)
    add("--max-tokens", type=positive, help="for one answer (default: 4096)")
    add("--extra-body", type=json_object, metavar="JSON", help="more fields for each request")
    add("--retries", type=at_least(0, int), default=5, help="for one call (default: 5)")
    add("--timeout", type=positive, default=600, help="seconds for a call, or a command's episode")


def vet(arguments: argparse.Namespace) -> int:
    """Settle disputed findings, and write a pack with better labels."""
    import asyncio

    from code_review_env.tasks import open_pack
    from code_review_env.tasks.remote import destination

    if arguments.rounds and not (arguments.model or arguments.agent_command):
        raise UserError("--rounds needs an agent: give --model or --command.")
    if not (pack := open_pack(arguments.pack)).select("pr"):
        raise UserError(f"Pack {pack.name} has no pull requests, and only those can be vetted.")
    if arguments.out == arguments.pack:
        raise UserError("vet leaves PACK as it is. Give --out another place.")
    with destination(arguments.out) as (out, publish), ExitStack() as held:
        held.enter_context(_claimed(out, pack))
        status = asyncio.run(_vet(arguments, pack, out, held))
        publish()
    return status


def _claimed(out: Path, pack: "Pack") -> Any:
    from filelock import FileLock, Timeout

    if any(out.resolve().is_relative_to(e.folder.resolve()) for e in pack if e.folder and e.repo):
        raise UserError("vet leaves PACK as it is. Give --out a folder outside it.")
    if out.exists() and not (out / _STATE).exists() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} holds something else. Give --out a new folder.")
    try:
        (out / _STATE).mkdir(parents=True, exist_ok=True)
        return FileLock(out / _STATE / "lock").acquire(timeout=0)
    except Timeout:
        raise Conflict(f"{out}: another `vet` is writing this pack.") from None
    except OSError as error:
        raise UserError(f"{out}: {error.strerror}") from None


async def _vet(arguments: argparse.Namespace, pack: "Pack", out: Path, held: ExitStack) -> int:
    from code_review_env.mining.journal import Journal
    from code_review_env.vetting.gathering import disputes_in
    from code_review_env.vetting.histories import projects_of
    from code_review_env.vetting.players import Player
    from code_review_env.vetting.records import Ledger, Outcome, read_decisions
    from code_review_env.vetting.settling import Means
    from code_review_env.vetting.vet import Vetting
    from code_review_env.vetting.writing import PAGE, write_page, write_vetted

    given = [dispute for path in arguments.run for dispute in disputes_in(path)]
    ledger = Ledger.in_(sorted({entry.folder for entry in pack if entry.folder}))
    before = Ledger.in_([out])
    ledger.decisions |= before.decisions
    ledger.decisions |= read_decisions(arguments.decisions) if arguments.decisions else {}
    journal, agent = Journal(out / _STATE / "journal.jsonl"), _agent(arguments)
    player = Player(agent, journal, arguments.concurrency) if agent else None
    means = Means(journal, ledger, projects_of(pack, arguments.repo, held), player)
    vetting = Vetting(pack, means, arguments.keep_unsettled, _say)
    decided = [r.dispute for id_, r in before.records.items() if id_ in ledger.decisions]
    disputes = vetting.own([*given, *decided])
    rounds = (1 if agent else 0) if arguments.rounds is None else arguments.rounds
    _say(_plan(len(disputes), rounds * len(vetting.sound_tasks), rounds, player))
    try:
        await vetting.run(disputes, rounds)
    finally:
        if player:
            await player.close()
    ledger.records = records = vetting.records
    write_vetted(pack, vetting, out)
    write_page(records, out)
    ledger.write(out)
    for line in _summary(vetting, player):
        _say(line)
    for id_ in ledger.decisions.keys() - records.keys():
        print(
            f"warning: no dispute has the id {id_}, so its decision did nothing.", file=sys.stderr
        )
    _say(f"Read them in {out / PAGE}")
    if (out / "tasks.jsonl").stat().st_size:
        say_what_it_has(arguments.out, out)
    else:
        _say("No task is left. Give --model or --command to write mends, or --keep-unsettled.")
    waiting = [r.reason for r in records.values() if r.outcome == Outcome.WAITING]
    if lost := [*waiting, *vetting.unreviewed]:
        told = f"{len(lost)} episodes were lost, and withdrew nothing. The same command plays them."
        print(printable(f"{told} {lost[0]}"), file=sys.stderr)
    return int(bool(lost))


def _agent(arguments: argparse.Namespace) -> Any:
    from code_review_env.evaluation.agents import ModelAgent
    from code_review_env.evaluation.outside_agent import CommandAgent
    from code_review_env.evaluation.parameters import default_max_tokens

    if arguments.agent_command:
        return CommandAgent(arguments.agent_command, arguments.timeout)
    if not arguments.model:
        return None
    flags = {f: getattr(arguments, f) for f in ("temperature", "extra_body", "retries", "timeout")}
    limit = arguments.max_tokens or default_max_tokens(["pr"])
    return ModelAgent(
        arguments.model,
        arguments.base_url,
        max_tokens=limit,
        is_default_limit=not arguments.max_tokens,
        **flags,
    )


def _plan(disputes: int, reviews: int, rounds: int, player: "Player | None") -> str:
    from code_review_env.mining.outcomes import counted

    if not player:
        return f"{counted(disputes, 'dispute')} to settle. With no agent, it plays 0 episodes."
    # One settles it, two review the mended commit, and each later round reviews that once more.
    more = f", and {rounds + 2} more for each dispute that a review brings" * bool(reviews)
    return (
        f"It will play at most {counted(disputes + reviews, 'episode')}{more}: {disputes} to "
        f"settle disputes, and {counted(reviews, 'review')} in {counted(rounds, 'round')}. "
        "None is played a second time."
    )


def _summary(vetting: "Vetting", player: "Player | None") -> Iterator[str]:
    from code_review_env.mining.outcomes import counted
    from code_review_env.vetting.records import DECLINED
    from code_review_env.vetting.writing import outcome_counts

    yield f"{counted(len(vetting.records), 'different dispute')} in all:"
    for outcome, count in outcome_counts(vetting.records):
        yield f"  {count} {'declined as ' * (outcome in DECLINED)}{outcome}"
    if vetting.strangers:
        yield f"{vetting.strangers} more were of tasks that this pack doesn't have."
    yield f"{counted(sum(map(vetting.is_left_out, vetting.cases)), 'commit')} left out."
    if vetting.bottomless:
        yield f"In {len(vetting.bottomless)} of them, reviews kept showing new bugs."
    if player:
        read, written = player.tokens["read"], player.tokens["written"]
        cost = f"{read + written:,} tokens ({read:,} read, {written:,} written)"
        unknown = "an unknown number of tokens, which a command doesn't tell"
        played = counted(player.episodes, "episode")
        yield f"{played} cost {cost if player.counts_tokens else unknown}."


def _say(line: str) -> None:
    print(printable(line), flush=True)
