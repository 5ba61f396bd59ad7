"""The wire vocabulary: what an agent sends, and what it gets back."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from openenv.core.env_server.types import Action, Observation, State
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from code_review_env.errors import UserError, describe, unknown
from code_review_env.registry import Column
from code_review_env.tasks.field_types import (
    ActionType,
    Code,
    Difficulty,
    DifficultyOrAll,
    EnvName,
    Folded,
    RewardMode,
    Severity,
    TaskId,
)

MAX_COMMENT_CHARS = 32_000


class CodeReviewAction(Action):
    """A verdict on the diff under review."""

    action_type: Annotated[ActionType, Folded]
    severity: Annotated[Severity | None, Folded] = None
    comment: str = Field(default="", max_length=MAX_COMMENT_CHARS)


class CodeFixAction(Action):
    """The whole repaired program."""

    fixed_code: Code
    task_id: TaskId | None = Field(default=None, description="If given, the running task's id")


class RefactorAction(Action):
    """The whole refactored file."""

    code: Code


class ToolAction(Action):
    """A call of one of the environment's tools."""

    tool: Annotated[str, Folded]
    arguments: dict[str, Any] = Field(default_factory=dict)


class PullRequestAction(ToolAction):
    """A call of list_files, read_file, search, run_python, run_tests or submit."""


class RepairAction(ToolAction):
    """A call of list_files, read_file, search, run_python, run_tests, edit_file or submit."""


AnyAction = CodeReviewAction | CodeFixAction | RefactorAction | PullRequestAction | RepairAction
ACTION_TYPES: Column[type[Action]] = Column(lambda spec: spec.environment_type.action_type)


class Diff(BaseModel, frozen=True):
    id: str
    diff_text: str
    description: str
    risk_hints: list[str]
    has_tests: bool
    touches_auth: bool


class EpisodeObservation(Observation):
    """What the observations of every environment have."""

    # An older client must be able to read a newer server's observations.
    model_config = ConfigDict(extra="ignore")

    env: str = ""  # each environment gives its name
    feedback: str = ""
    prompt: str = Field(description="Complete text for a language model, with the answer format")
    episode_score: float | None = None


class CodeReviewObservation(EpisodeObservation):
    env: Literal["review"] = "review"
    current_diff: Diff | None = Field(description="Null once the episode is done")
    step: int
    steps_remaining: int
    total_tasks: int
    task_difficulty: Difficulty


class CodeFixObservation(EpisodeObservation):
    env: Literal["fix"] = "fix"
    task_id: str
    broken_code: str
    description: str
    difficulty: Difficulty
    score: float
    tests_passed: int
    total_tests: int
    attempts_left: int


class RefactorObservation(EpisodeObservation):
    env: Literal["refactor"] = "refactor"
    messy_code: str
    stage: Difficulty
    description: str
    functional_score: float
    quality_score: float
    attempts_left: int


class JudgedFinding(BaseModel, frozen=True):
    path: str
    line: int
    defect: int | None = Field(description="The index of the defect that it is paid for")
    credit: float
    why: str
    located: bool | None = Field(
        default=None, description="Whether it is on that defect's lines, as a proof need not be"
    )
    loose: bool = Field(
        default=False, description="Whether it is proved by code that accepts a wrong value too"
    )
    disputed: bool = Field(
        default=False, description="Whether it may show a bug that the labels lack"
    )


class OtherPlace(BaseModel, frozen=True):
    """Where a finding counts for a defect too."""

    path: str
    lines: list[int]
    function: tuple[int, int] | None = Field(description="The lines in which a proof counts")
    is_mended: bool = Field(description="If not, these changed lines call for the mend")


class RevealedDefect(BaseModel, frozen=True):
    path: str
    lines: list[int]
    origin: str
    also: list[OtherPlace] = []


class Judgement(BaseModel, frozen=True):
    """What the feedback on a pull request says, as data."""

    verdict: str | None = Field(description="Null if no review was submitted")
    findings: list[JudgedFinding]
    defects: list[RevealedDefect]
    mend: str = Field(description="The diff that takes the defects out of head")


class PullRequestObservation(EpisodeObservation):
    env: Literal["pr"] = "pr"
    repo: str
    difficulty: Difficulty
    title: str
    description: str
    diff: str
    files: list[str] = Field(description="The changed paths")
    result: str = Field(description="The last tool's output")
    steps_left: int
    review: dict[str, int] | None = Field(
        default=None,
        description="Once done, the counts: defects, findings, located, proved, loose, disputed",
    )
    judgement: Judgement | None = None


class RepairObservation(EpisodeObservation):
    env: Literal["repair"] = "repair"
    repo: str
    difficulty: Difficulty
    problem: str
    diff: str = Field(description="The edits so far")
    result: str = Field(description="The last tool's output")
    steps_left: int
    tests: dict[str, int] | None = Field(
        default=None, description="Once they have run, the counts: to_fix, fixed, to_keep, kept"
    )


AnyObservation = (
    CodeReviewObservation
    | CodeFixObservation
    | RefactorObservation
    | PullRequestObservation
    | RepairObservation
)
OBSERVATION_TYPES: Column[type[EpisodeObservation]] = Column(
    lambda spec: spec.environment_type.observation_type
)


class EpisodeState(State):
    """An episode so far. As a dict, it is the trajectory that the graders take."""

    env: EnvName | None = None
    pack: str | None = None
    seed: int | None = None
    difficulty: DifficultyOrAll = "all"
    reward_mode: RewardMode = "step"
    rewards: list[float] = Field(default_factory=list)
    history: list[dict[str, Any]] = Field(default_factory=list)
    done: bool = False
    episode_score: float | None = None


class ResetOptions(BaseModel):
    """The arguments of `reset`. Null means the default."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    env: Annotated[EnvName | None, Folded] = None
    pack: str | None = None
    difficulty: Annotated[DifficultyOrAll, Folded] = "all"
    task_id: TaskId | None = None
    split: str | None = Field(default=None, description="A split, or PACK/ENV/SPLIT")
    index: int | None = Field(default=None, ge=0, lt=1 << 64)
    seed: int | None = Field(default=None, ge=0, lt=1 << 64)
    reward_mode: Annotated[RewardMode, Folded] = "step"
    episode_id: str | None = Field(default=None, min_length=1, max_length=255)

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> Self:
        for name in options.keys() - cls.model_fields.keys():
            raise UserError(unknown("reset argument", name, cls.model_fields))
        try:
            return cls.model_validate({k: v for k, v in options.items() if v is not None})
        except ValidationError as error:
            raise UserError(f"Invalid reset argument. {describe(error)}") from None


def parse_action(env: EnvName, action: Action | Mapping[str, Any]) -> Any:
    """The action as the type that `env` takes. Raises UserError."""
    kind = ACTION_TYPES[env]
    if isinstance(action, kind):
        return action
    fields = action.model_dump() if isinstance(action, BaseModel) else action
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        problem = describe(error)
    for other, other_kind in ACTION_TYPES.items():
        if other != env and _key_field(other_kind) in fields and _key_field(kind) not in fields:
            raise UserError(
                f"That is a {other} action, but this episode is {env}: "
                f"send a {kind.__name__}, with `{_key_field(kind)}`."
            )
    raise UserError(f"Invalid {kind.__name__}. {problem}")


def _key_field(kind: type[Action]) -> str:
    return next((name for name, field in kind.model_fields.items() if field.is_required()), "")
