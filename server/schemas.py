"""The bodies of the HTTP routes."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Annotated, Any

from openenv.core.env_server.types import ResetResponse, StepRequest
from pydantic import BaseModel, Field, RootModel, create_model

from code_review_env.environments.episodes.text_action import TextAction
from code_review_env.graders import Status
from code_review_env.models import ACTION_TYPES, OBSERVATION_TYPES
from code_review_env.tasks.field_types import Code, DifficultyOrAll, EnvName, Folded, Split, TaskId


def wire_schemas() -> tuple[Any, Any]:
    """The action and the observation of any environment that the table has by now."""
    actions: list[type[BaseModel]] = [*ACTION_TYPES.values(), TextAction]
    return _any_of("Action", actions), _any_of("Observation", OBSERVATION_TYPES.values())


def _any_of(what: str, types: Iterable[type[BaseModel]]) -> Any:
    about = f"The {what.lower()} of whichever environment is being played."
    return create_model(f"{what}Schema", __base__=RootModel, __doc__=about, root=reduce(or_, types))


ActionSchema, ObservationSchema = wire_schemas()


class EpisodeStep(StepRequest):
    model_config = {
        "json_schema_extra": {"examples": [{"action": {"action_type": "approve"}}]},
    }

    episode_id: str | None = None


class EpisodeReply(ResetResponse):
    episode_id: str


class GradeRequest(BaseModel, extra="forbid"):
    pack: str = "classic"
    task_id: TaskId
    code: Code


class Grade(BaseModel):
    score: float
    tests_passed: int
    total_tests: int
    status: Status
    feedback: str


class TaskQuery(BaseModel):
    pack: str = "classic"
    env: Annotated[EnvName | None, Folded] = None
    difficulty: Annotated[DifficultyOrAll, Folded] = "all"
    split: Annotated[Split | None, Folded] = None
    limit: int = Field(default=1000, ge=0)
    offset: int = Field(default=0, ge=0)


class TaskList(BaseModel):
    tasks: list[dict[str, Any]]
    total: int


class Problem(BaseModel):
    detail: str
