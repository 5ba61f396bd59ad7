"""A pack as a trainer wants it: prompts, a reward function and environments, with no server."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any
from weakref import WeakSet

from code_review_env.environments import spec_of
from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment
from code_review_env.environments.episodes.sampling import main_envs, matching, spread_sample
from code_review_env.environments.episodes.text_action import TextAction
from code_review_env.environments.episodes.text_prompt import text_prompt
from code_review_env.errors import UserError, quoted
from code_review_env.graders import train_payment
from code_review_env.models import AnyObservation
from code_review_env.parallel import thread_map
from code_review_env.tasks import Entry, Library, Pack, open_pack
from code_review_env.tasks.disputes import append_disputes
from code_review_env.tasks.field_types import DIFFICULTIES, DifficultyOrAll, EnvName, Split
from code_review_env.tasks.origins import OriginOrKind
from code_review_env.training.rollouts import Rollout, new_rollout, pay_for_text

Completion = str | Sequence[Mapping[str, Any]]


Source = str | os.PathLike[str]


class TrainingPack:
    """Opens built-in packs by name, and others by path or URL.

    Disputed findings are appended to the file `disputes`, for `vet`. With `leave_out_disputed`,
    such an episode is paid None, which TRL leaves out of the loss.
    """

    def __init__(
        self,
        pack: Source | Sequence[Source] = "synth",
        *more: Source,
        disputes: Source | None = None,
        leave_out_disputed: bool = False,
    ) -> None:
        self._sources = [*([pack] if isinstance(pack, str | os.PathLike) else pack), *more]
        self._disputes, self._leaves_out = disputes, leave_out_disputed
        self._noted: WeakSet[object] = WeakSet()  # episodes whose disputes are in the file
        if not self._sources:
            raise UserError("Give at least one pack.")
        if disputes:
            append_disputes(disputes, ())
        self._pack = _merged([open_pack(source) for source in self._sources])
        self._library = Library([self._pack])

    def __reduce__(self) -> tuple[Any, ...]:
        """A trainer's worker processes open the packs themselves."""
        opened = partial(type(self), disputes=self._disputes, leave_out_disputed=self._leaves_out)
        return opened, (self._sources,)

    def rows(
        self,
        env: EnvName | None = None,
        *,
        split: Split | None = "train",
        difficulty: DifficultyOrAll = "all",
        limit: int | None = None,
        seed: int = 0,
        conversational: bool = True,
        multi_turn: bool = False,
        origin: OriginOrKind | None = None,
    ) -> list[dict[str, Any]]:
        """For `datasets.Dataset.from_list`. A row names its task, so a whole group plays that one.

        One answer can clear only one stage, so a curriculum is a row for each stage, unless
        `multi_turn` keeps it whole for `environment_factory`. Only then does a prompt name tools.
        `origin` takes only the pull requests with such a defect, and their sound siblings.
        Beside pull requests, repair tasks are given only if `env` asks for them.
        """
        entries = matching(self._pack, env, difficulty, split, origin)
        if env is None:
            main = main_envs(self._pack)
            entries = [entry for entry in entries if entry.env in main] or entries
        if not multi_turn:
            entries = [stage for entry in entries for stage in _stages(entry)]
        sample = spread_sample(entries, limit, seed)
        return [self._row(entry, conversational, multi_turn) for entry in sample]

    def reward(
        self,
        prompts: object = None,
        completions: Sequence[Completion] = (),
        *,
        task_id: Sequence[str],
        difficulty: Sequence[str],
        environments: Sequence[object] = (),
        **other_columns: object,
    ) -> list[float | None]:
        """For TRL's `reward_funcs`: each completion's `train` payment for one try, from 0 to 1.

        Beside `environment_factory`, TRL passes the rollouts and adds this to their own reward.
        So it then pays only for an answer that the model wrote out in an unfinished episode.

        A fault in grading raises, because a 0 would teach the model something false.
        """
        if not len(completions) == len(task_id) == len(difficulty):
            raise UserError("Give one task_id and one difficulty for each completion.")
        rollouts = [one for one in environments if isinstance(one, Rollout)]
        if rollouts:
            ends = list(zip(rollouts, map(_text, completions), strict=True))
            return list(thread_map(lambda end: pay_for_text(*end), ends))
        tries = list(zip(task_id, difficulty, map(_text, completions)))
        distinct = list(dict.fromkeys(tries))  # a confident model repeats itself within a group
        payments = dict(zip(distinct, thread_map(lambda one: self._pay(*one), distinct)))
        return [payments[one] for one in tries]

    def environment_factory(self, env: EnvName) -> Callable[[], Rollout]:
        """For TRL's `environment_factory`: the model answers through a tool, and gets feedback."""
        return partial(new_rollout, spec_of(env).name, partial(self._start, env=env), self._payment)

    def _start(
        self, task_id: str, difficulty: str, env: EnvName | None = None
    ) -> tuple[CodeReviewEnvironment, AnyObservation]:
        # Given None, `reset` would draw a task, and the reward would be for the wrong one.
        entry = self._library.entry(self._pack, task_id)
        environment = CodeReviewEnvironment(self._library)
        options = {"pack": self._pack.name, "env": env, "difficulty": difficulty}
        return environment, environment.reset(seed=0, task_id=entry.id, **options)

    def _row(self, entry: Entry, conversational: bool, has_tools: bool) -> dict[str, Any]:
        _, seen = self._start(entry.id, entry.difficulty)
        prompt = seen.prompt if has_tools else text_prompt(seen)
        return {
            "prompt": [{"role": "user", "content": prompt}] if conversational else prompt,
            "task_id": entry.id,
            "env": entry.env,
            "difficulty": entry.difficulty,
            **(self._place(entry) if self._has_repositories else {}),
        }

    @cached_property
    def _has_repositories(self) -> bool:
        return any(entry.repo for entry in self._pack)

    def _place(self, entry: Entry) -> dict[str, str]:
        """Empty for a single file, since a data set takes its columns from its first row."""
        return {"repo": entry.repo, "commit": getattr(entry.task(), "commit", "")}

    def _pay(self, task_id: str, difficulty: str, text: str) -> float | None:
        environment, _ = self._start(task_id, difficulty)
        environment.step(TextAction(message=text))
        return self._payment(environment)

    def _payment(self, environment: CodeReviewEnvironment) -> float | None:
        running, state = environment.running, environment.state
        if running and running.disputes:
            if self._disputes and running not in self._noted:
                self._noted.add(running)
                append_disputes(self._disputes, running.disputes)
            if self._leaves_out:
                return None
        return train_payment(state.model_dump()) if state.rewards else 0.0


def _merged(packs: Sequence[Pack]) -> Pack:
    entries: dict[str, Entry] = {}
    for pack in packs:
        for entry in pack:
            if entries.setdefault(entry.id, entry).json != entry.json:
                raise UserError(
                    f"Pack {pack.name} has a task {quoted(entry.id)} that differs from that of an "
                    "earlier pack, in its content or its split. Give only one of the two."
                )
    return packs[0] if len(packs) == 1 else Pack("+".join(p.name for p in packs), entries.values())


def _stages(entry: Entry) -> list[Entry]:
    levels = DIFFICULTIES if entry.difficulty == "all" else (entry.difficulty,)
    return [entry._replace(difficulty=level) for level in levels]


def _text(completion: Completion) -> str:
    """The completion itself, or the last thing that the model said in it."""
    if isinstance(completion, str):
        return completion
    said = [m.get("content") for m in completion if m.get("role", "assistant") == "assistant"]
    content = (said[-1] if said else None) or ""
    return content if isinstance(content, str) else "".join(p.get("text") or "" for p in content)
