"""The HTTP routes that OpenEnv doesn't bring: episodes, tasks, grading, health and metrics."""

import asyncio
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from openenv.core.env_server.serialization import serialize_observation
from openenv.core.env_server.types import HealthResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import TypeAdapter, ValidationError
from starlette.requests import HTTPConnection

from code_review_env.errors import TooLarge
from code_review_env.graders.feedback import grade_row
from code_review_env.models import AnyObservation, EpisodeState, ResetOptions
from code_review_env.sandbox import SANDBOX
from code_review_env.server.schemas import (
    EpisodeReply,
    EpisodeStep,
    Grade,
    GradeRequest,
    Problem,
    TaskList,
    TaskQuery,
)
from code_review_env.server.service import Service, Session
from code_review_env.server.store import EpisodeStore
from code_review_env.tasks import FixTask

COOKIE = "episode_id"

_PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem}, 503: {"model": Problem}}
_BATCH = TypeAdapter(list[GradeRequest])


def address_of(connection: HTTPConnection) -> str:
    return connection.client.host if connection.client else "unknown"


def episode_routes(service: Service, store: EpisodeStore) -> APIRouter:
    router = APIRouter(tags=["Episodes"], responses=_PROBLEMS)

    def cookie(request: Request) -> str | None:
        return unquote(request.cookies.get(COOKIE, "")) or None

    def reply(observation: AnyObservation) -> dict[str, Any]:
        episode_id = observation.metadata["episode_id"]
        return {**serialize_observation(observation), "episode_id": episode_id}

    @router.post("/reset", response_model=EpisodeReply, openapi_extra=_body(ResetOptions))
    async def reset(
        request: Request, response: Response, body: Annotated[dict[str, Any] | None, Body()] = None
    ) -> Any:
        """Start an episode. Its id comes back at the top level, and as a cookie."""
        options = ResetOptions.parse(body or {})
        session = Session(service.new_environment(), address_of(request))
        answer = reply(session.environment.start(options))
        store.claim(cookie(request) or "")
        store.add(answer["episode_id"], session, claimed=options.episode_id is not None)
        response.set_cookie(COOKIE, quote(answer["episode_id"], safe=""), httponly=True)
        return answer

    @router.post("/step", response_model=EpisodeReply)
    async def step(request: Request, body: EpisodeStep) -> Any:
        """Act in the episode that `episode_id` or the cookie names, or in your only one."""
        session = store.find(body.episode_id or cookie(request), address_of(request))
        return reply(await service.step(session, body.action))

    @router.get("/state")
    async def state(request: Request, episode_id: str | None = None) -> EpisodeState:
        """The episode so far."""
        return store.find(episode_id or cookie(request), address_of(request)).environment.state

    return router


def task_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["Tasks"], responses=_PROBLEMS)

    @router.get("/tasks")
    def tasks(query: Annotated[TaskQuery, Query()]) -> TaskList:
        """A pack's tasks, in order of id."""
        entries = service.library[query.pack].select(query.env, query.difficulty, query.split)
        page = entries[query.offset : query.offset + query.limit]
        rows = [entry.listing(query.pack, query.difficulty) for entry in page]
        return TaskList(tasks=rows, total=len(entries))

    @router.post(
        "/grade", response_model=Grade | list[Grade], openapi_extra=_body(GradeRequest, True)
    )
    async def grade(request: Request, body: Annotated[Any, Body()]) -> Any:
        """Grade code against a `fix` task, with no episode. A list gives a list."""
        is_batch = isinstance(body, list)
        if is_batch and len(body) > service.settings.max_batch:
            raise TooLarge(f"A batch holds at most {service.settings.max_batch} submissions.")
        try:
            items = (
                _BATCH.validate_python(body) if is_batch else [GradeRequest.model_validate(body)]
            )
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        library = service.library
        work = [(library.entry(library[i.pack], i.task_id).task_as(FixTask), i.code) for i in items]
        rows = await service.grade(address_of(request), work, keep=grade_row)
        return rows if is_batch else rows[0]

    return router


def health_routes() -> APIRouter:
    router = APIRouter(tags=["Health"])

    @router.get("/health", responses={503: {"model": Problem}})
    async def health() -> HealthResponse:
        """Healthy once a canary has shown that the sandbox confines code."""
        if not SANDBOX.has_passed_self_test:
            await asyncio.to_thread(SANDBOX.self_test)
        return HealthResponse()

    return router


def metrics_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["Health"])

    @router.get("/metrics", response_class=PlainTextResponse)
    async def metrics() -> Response:
        """For Prometheus."""
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router


def _body(model: Any, or_a_list: bool = False) -> dict[str, Any]:
    """Documents a body that the route checks itself, for the sake of a clearer message."""
    schema = model.model_json_schema()
    if or_a_list:
        schema = {"anyOf": [schema, {"type": "array", "items": schema}]}
    examples = {"example": {"value": {"task_id": "easy_001", "code": "..."} if or_a_list else {}}}
    return {
        "requestBody": {"content": {"application/json": {"schema": schema, "examples": examples}}}
    }
