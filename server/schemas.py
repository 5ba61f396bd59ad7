"""The bodies of the HTTP routes."""

from typing import Annotated, Any

from openenv.core.env_server.types import ResetResponse, StepRequest
from pydantic import BaseModel, Field, RootModel

from code_review_env.graders import Status
from code_review_env.models import AnyAction, AnyObservation
from code_review_env.tasks.words import Code, DifficultyOrAll, EnvName, Folded, Split, TaskId


class ActionSchema(RootModel[AnyAction]):
    """The action of whichever environment is being played."""


class ObservationSchema(RootModel[AnyObservation]):
    """The observation of whichever environment is being played."""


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
