"""Puts the server together."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from code_review_env.server import GRADIO_FOLDER

os.environ.setdefault("GRADIO_TEMP_DIR", str(GRADIO_FOLDER))  # before OpenEnv is imported

from fastapi import APIRouter, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from openenv.core.env_server.http_server import HTTPEnvServer
from openenv.core.env_server.types import ServerMode

from code_review_env.environments.episodes.dispatcher import NAME
from code_review_env.models import EpisodeState
from code_review_env.sandbox import SANDBOX, SandboxError
from code_review_env.server.faults import add_error_handlers, report_fault
from code_review_env.server.mcp_routes import mcp_routes
from code_review_env.server.messages import MOST_VALUES
from code_review_env.server.middleware import BodyRules, TokenGuard
from code_review_env.server.origins import OriginGuard
from code_review_env.server.reference import add_reference
from code_review_env.server.routes import episode_routes, health_routes, metrics_routes, task_routes
from code_review_env.server.schemas import wire_schemas
from code_review_env.server.service import Service
from code_review_env.server.settings import Settings
from code_review_env.server.store import EpisodeStore
from code_review_env.server.warming import warm_up
from code_review_env.server.web import mount_playground
from code_review_env.server.websocket import websocket_routes

_REPLACED = ("/ws", "/health", "/mcp")


def create_app(settings: Settings | None = None) -> FastAPI:
    service = Service(settings or Settings.load())
    store = EpisodeStore(service)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        try:
            await asyncio.to_thread(SANDBOX.self_test)
        except SandboxError as fault:
            report_fault(fault)  # `review` still works, and /health says what is wrong
        sweeper = asyncio.create_task(_sweep(store, service.settings.idle_seconds))
        warming = asyncio.create_task(asyncio.to_thread(warm_up, service.library))
        yield
        sweeper.cancel()
        await warming
        await asyncio.to_thread(service.scheduler.close)

    about = service.new_environment().get_metadata()
    # OpenEnv's validator reads this version, and takes only 1.x for its HTTP standard.
    app = FastAPI(
        title=NAME,
        description=about.description,
        version=str(about.version),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )
    app.state.service = service
    app.include_router(episode_routes(service, store))
    app.include_router(task_routes(service))
    app.include_router(websocket_routes(service, store))
    app.include_router(mcp_routes(service, store))
    app.include_router(health_routes())
    app.include_router(metrics_routes(service))
    app.include_router(_openenv_routes(service))
    mount_playground(app, service, store)
    add_reference(app, needs_token=service.settings.token is not None)
    add_error_handlers(app)
    most_values = max(MOST_VALUES, 8 * service.settings.max_batch)
    app.add_middleware(BodyRules, limit=service.settings.max_message_bytes, most_values=most_values)
    if token := service.settings.token:
        app.add_middleware(TokenGuard, token=token.get_secret_value())
    if origins := service.settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"]
        )
    app.add_middleware(OriginGuard, allowed=origins, has_token=token is not None)
    return app


def _openenv_routes(service: Service) -> APIRouter:
    """Production mode leaves out OpenEnv's `/reset` and `/step`, which keep no state."""
    stock = FastAPI()
    HTTPEnvServer(
        service.new_environment,
        *wire_schemas(),
        env_name=NAME,
        state_cls=EpisodeState,
    ).register_routes(stock, mode=ServerMode.PRODUCTION)
    dropped = (*_REPLACED, *(getattr(route, "path", "") for route in FastAPI().routes))
    return APIRouter(
        routes=[route for route in stock.routes if getattr(route, "path", "") not in dropped],
        on_startup=stock.router.on_startup,
        on_shutdown=stock.router.on_shutdown,
    )


async def _sweep(store: EpisodeStore, idle_seconds: float) -> None:
    while True:
        await asyncio.sleep(min(60, idle_seconds / 2))
        store.drop_expired()
