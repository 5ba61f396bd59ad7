"""A pack as a trainer wants it: prompts, a reward function and environments, with no server."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from code_review_env.environments import spec_of
from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment
from code_review_env.environments.episodes.sampling import matching, spread_sample
from code_review_env.environments.episodes.text_action import TextAction
from code_review_env.environments.episodes.text_prompt import text_prompt
from code_review_env.errors import UserError
from code_review_env.graders import train_payment
from code_review_env.models import AnyObservation
from code_review_env.parallel import thread_map
from code_review_env.tasks import Entry, Library, open_pack
from code_review_env.tasks.field_types import DIFFICULTIES, DifficultyOrAll, EnvName, Split
from code_review_env.tasks.origins import OriginOrKind
from code_review_env.training.rollouts import Rollout, new_rollout, pay_for_text

Completion = str | Sequence[Mapping[str, Any]]


class TrainingPack:
    """Opens a built-in pack by name, or the pack at a path."""

    def __init__(self, pack: str | os.PathLike[str] = "synth") -> None:
        self._source = pack
        self._pack = open_pack(pack)
        self._library = Library([self._pack])

    def __reduce__(self) -> tuple[Any, ...]:
        """A trainer's worker processes open the pack themselves."""
        return type(self), (self._source,)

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
        """
        entries = matching(self._pack, env, difficulty, split, origin)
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
    ) -> list[float]:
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
        return partial(new_rollout, spec_of(env).name, partial(self._start, env=env))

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
        }

    def _pay(self, task_id: str, difficulty: str, text: str) -> float:
        environment, _ = self._start(task_id, difficulty)
        environment.step(TextAction(message=text))
        return train_payment(environment.state.model_dump())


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
