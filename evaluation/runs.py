"""The run file: a header line, then a line for each episode in the order that they ended."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from code_review_env.errors import UserError, describe, quoted
from code_review_env.tasks.field_types import DifficultyOrAll, EnvName, Split
from code_review_env.tasks.files import numbered_lines, parse_json
from code_review_env.tasks.origins import OriginOrKind

FORMAT = 2
_LINE_START = '{"kind": "'


class RunSettings(BaseModel, frozen=True):
    """All that can change a run's results. A run goes on only under the same."""

    pack: str
    pack_digest: str
    agent: Literal["model", "rules", "command"]
    model: str  # or the command
    base_url: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    extra_body: dict[str, Any] | None = None
    env: EnvName | None = None
    split: Split | None = None
    difficulty: DifficultyOrAll = "all"
    limit: int | None = None
    samples: int = Field(default=1, ge=1)
    seed: int = 0
    tools: bool | None = None  # whether a model gets them; by default, where there is more to see
    time_limit: int | None = None  # of a command, in seconds for one episode
    origin: OriginOrKind | None = None


class TaskFacts(BaseModel, frozen=True):
    """What a report needs to know of a task, so that it needs no pack."""

    digest: str
    env: EnvName
    difficulty: DifficultyOrAll
    program: str
    label: str | None = None
    weakness: str | None = None
    title: str = ""  # older files lack it

    def is_same_task(self, other: "TaskFacts") -> bool:
        return dict(self, title="") == dict(other, title="")


class Floor(BaseModel, frozen=True):
    """The best blind policy on the run's tasks of one environment and difficulty."""

    env: EnvName
    difficulty: DifficultyOrAll
    policy: str
    mean: FiniteFloat


class Header(BaseModel, frozen=True):
    kind: Literal["run"] = "run"
    format: int = 1  # as released; a new run gives FORMAT
    settings: RunSettings
    floors: list[Floor]
    tasks: dict[str, TaskFacts]
    # By policy and task, less the zeros. It gives the floor of any part; older files lack it.
    blind_payments: dict[str, dict[str, FiniteFloat]] | None = None


class Step(BaseModel, frozen=True):
    prompt: str
    answer: str
    action: dict[str, Any]
    readable: bool
    cut_off: bool
    reward: FiniteFloat
    feedback: str
    prompt_tokens: int
    completion_tokens: int
    filtered: bool = False
    sampling: dict[str, Any] | None = None  # as sent, if the endpoint refused the run's own


class Call(BaseModel, frozen=True):
    id: str
    name: str
    arguments: str  # as the model wrote them, which may not be JSON


# What an agent did in place of taking a step.
Slip = Literal["no_call", "unknown_tool", "malformed_arguments", "after_the_end"]
# All but the first are the agent's failures. An episode that is lost through ours has no ending.
Ending = Literal["finished", "no_answer", "context_full", "timed_out", "crashed"]


class Message(BaseModel, frozen=True):
    role: Literal["user", "assistant", "tool"]
    content: str
    reasoning: str = ""
    calls: list[Call] = []
    call_id: str | None = None  # the call that a tool's message answers
    slip: Slip | None = None  # the one that it answers


class Episode(BaseModel, frozen=True):
    kind: Literal["episode"] = "episode"
    task_id: str
    sample: int = Field(ge=0)
    score: float | None = Field(ge=0, le=1)  # the `train` payment; None if unscored
    episode_score: float | None = None
    error: str | None = None
    steps: list[Step]
    # Format 1 has none of these.
    ending: Ending | None = None
    transcript: list[Message] = []  # with tools. Its steps then have no `prompt`.
    output: str = ""  # the end of what a command printed
    last_observation: dict[str, Any] = {}  # without the prompt and feedback, which steps have


class Run(NamedTuple):
    header: Header
    episodes: dict[tuple[str, int], Episode]  # by task and sample, in that order
    torn: bool = False  # the file's last line was cut short, and is left out

    @property
    def planned(self) -> int:
        return len(self.header.tasks) * self.header.settings.samples

    @property
    def scored(self) -> list[Episode]:
        return [episode for episode in self.episodes.values() if episode.score is not None]


def read_run(path: Path) -> Run:
    if (run := read_run_so_far(path)) is None:
        raise UserError(f"{path}: holds no run yet")
    return run


def read_run_so_far(path: Path) -> Run | None:
    """None if not even the header was written whole."""
    header, torn = None, False
    episodes: dict[tuple[str, int], Episode] = {}
    lines = numbered_lines(path)
    for number, line in lines:
        place = f"{path}:{number}"
        try:
            fields = parse_json(line, path, number)
        except UserError:
            torn = _LINE_START.startswith(line[: len(_LINE_START)]) and not next(lines, None)
            if torn:
                break
            raise
        if header is None:
            header = _header(fields, place)
            continue
        episode = _validated(Episode, fields, place)
        if episode.task_id not in header.tasks or episode.sample >= header.settings.samples:
            raise UserError(f"{place}: this episode is not one of the run's")
        key = (episode.task_id, episode.sample)
        if key not in episodes or episodes[key].score is None:  # an unscored one was replayed
            episodes[key] = episode
    return Run(header, dict(sorted(episodes.items())), torn) if header else None


def header_of(path: Path) -> Header | None:
    """Reads no further. None if there is none to read, whatever the reason."""
    with suppress(UserError):
        for number, line in numbered_lines(path) if path.is_file() else ():
            return _header(parse_json(line, path, number), str(path))
    return None


def _header(fields: Any, place: str) -> Header:
    if not isinstance(fields, dict) or fields.get("kind") != "run":
        raise UserError(f"{place}: not a run, as `eval --out` writes them")
    if (version := fields.get("format")) not in range(1, FORMAT + 1):
        raise UserError(
            f"{place}: this release reads run formats 1 to {FORMAT}, not {quoted(version)}"
        )
    header = _validated(Header, fields, place)
    if version == 1:  # which gave no model tools
        settings = header.settings.model_copy(update={"tools": False})
        return header.model_copy(update={"settings": settings})
    return header


Line = TypeVar("Line", Header, Episode)


def _validated(kind: type[Line], fields: Any, place: str) -> Line:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise UserError(f"{place}: {describe(error)}") from None
