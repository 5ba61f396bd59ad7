"""Plays an agent over a pack, many episodes at once, and records each as it ends."""

import asyncio
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from code_review_env.environments import spec_of
from code_review_env.environments.episodes.sampling import matching, spread_sample
from code_review_env.errors import UserError, quoted
from code_review_env.evaluation.agents import Agent, ModelAgent
from code_review_env.evaluation.episodes import connect
from code_review_env.evaluation.header import new_header
from code_review_env.evaluation.outside_agent import CommandAgent
from code_review_env.evaluation.playthrough import Playthrough
from code_review_env.evaluation.recording import appending
from code_review_env.evaluation.runs import Episode, Run, RunSettings
from code_review_env.evaluation.tool_calling import play_with_tools
from code_review_env.formatting import printable, without_secrets
from code_review_env.graders import train_payment
from code_review_env.models import AnyObservation
from code_review_env.tasks import Library, Pack

# With this many lost in a row, the endpoint is down or the key is wrong.
MOST_LOST_IN_A_ROW = 50


class Evaluation:
    """One episode for each task and sample, on the server at `url` or in this process."""

    def __init__(
        self, pack: Pack, agent: Agent | CommandAgent, settings: RunSettings, url: str | None
    ) -> None:
        self._pack, self._agent, self._settings, self._url = pack, agent, settings, url
        self._library = Library([pack])
        entries = matching(pack, settings.env, settings.difficulty, settings.split, settings.origin)
        self._entries = spread_sample(entries, settings.limit, settings.seed)
        self._lost_in_a_row = 0
        self._errors_shown: set[str] = set()

    async def record(self, path: Path, concurrency: int) -> None:
        """Plays those episodes that the file holds no score for."""
        await self._check_the_environment()
        header = partial(new_header, self._pack, self._entries, self._settings)
        with appending(path, self._settings, header) as (run, append):
            self._settings = run.header.settings
            waiting = _still_to_play(run)[::-1]
            with tqdm(
                total=run.planned,
                initial=run.planned - len(waiting),
                unit=" episodes",
                mininterval=0.1 if sys.stderr.isatty() else 10,
            ) as bar:
                workers = [
                    asyncio.create_task(self._work(waiting, append, bar.update))
                    for _ in range(min(concurrency, len(waiting)))
                ]
                try:
                    await asyncio.gather(*workers)
                finally:
                    for worker in workers:
                        worker.cancel()
                    await asyncio.gather(*workers, return_exceptions=True)
        if waiting:
            print(f"Stopped: {MOST_LOST_IN_A_ROW} episodes in a row were lost.", file=sys.stderr)

    async def _work(
        self,
        waiting: list[tuple[str, int]],
        append: Callable[[Episode], None],
        count: Callable[[], object],
    ) -> None:
        while waiting and self._lost_in_a_row < MOST_LOST_IN_A_ROW:
            episode = await self._play(*waiting.pop())
            append(episode)
            count()
            self._lost_in_a_row = self._lost_in_a_row + 1 if episode.error else 0
            if episode.error and episode.error not in self._errors_shown:
                self._errors_shown.add(episode.error)
                tqdm.write(printable(f"{episode.task_id} is unscored: {episode.error}"), sys.stderr)

    async def _play(self, task_id: str, sample: int) -> Episode:
        game: Playthrough | None = None
        outcome: dict[str, Any]
        try:
            async with connect(self._url, self._library) as env:
                first = (await env.reset(**self._reset_options(task_id))).observation
                self._require_our_pack(first)
                await self._let_the_agent_play(game := Playthrough(env, first))
                state = await env.state()
            outcome = {"score": train_payment(dict(state)), "episode_score": state.episode_score}
        except Exception as error:  # the endpoint's fault or ours, and so never a score of 0
            outcome = {"score": None, "error": _reason(error)}
        record = game.record() if game else {"steps": []}
        return Episode(task_id=task_id, sample=sample, **outcome, **record)

    async def _let_the_agent_play(self, game: Playthrough) -> None:
        agent, tools = self._agent, self._settings.tools
        if isinstance(agent, CommandAgent):
            return await agent.play(game)
        if isinstance(agent, ModelAgent) and (game.rules.is_explored if tools is None else tools):
            return await play_with_tools(agent, game)
        take = game.take if isinstance(agent, ModelAgent) else game.take_as_call
        while not game.ending:
            await take(await agent.answer(game.seen))

    def _reset_options(self, task_id: str) -> dict[str, Any]:
        difficulty = self._settings.difficulty
        return {"pack": self._pack.name, "task_id": task_id, "difficulty": difficulty, "seed": 0}

    async def _check_the_environment(self) -> None:
        """Before any call to the model is paid for."""
        if self._url is None:
            for spec in map(spec_of, {entry.env for entry in self._entries}):
                if spec.runs_code:
                    spec.self_test_sandbox()
            return
        try:
            async with connect(self._url) as env:
                first = await env.reset(**self._reset_options(self._entries[0].id))
        except Exception as error:
            raise UserError(f"The server can't play this run. {_reason(error)}") from None
        self._require_our_pack(first.observation)

    def _require_our_pack(self, observation: AnyObservation) -> None:
        if (theirs := observation.metadata.get("pack_digest")) != self._pack.digest:
            raise UserError(
                f"The server's pack {self._pack.name} has other tasks than the local one: "
                f"its digest is {quoted(theirs)}, not {quoted(self._pack.digest)}."
            )


def _still_to_play(run: Run) -> list[tuple[str, int]]:
    """Unscored episodes come last, so that those that always fail can't hold up the others."""
    samples = range(run.header.settings.samples)
    keys = [(task_id, sample) for task_id in run.header.tasks for sample in samples]
    unscored = [key for key, episode in run.episodes.items() if episode.score is None]
    return [key for key in keys if key not in run.episodes] + unscored


def _reason(error: Exception) -> str:
    return printable(without_secrets(str(error) or type(error).__name__))
