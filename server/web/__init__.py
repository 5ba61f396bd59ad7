"""The playground at /web."""

from fastapi import FastAPI

from code_review_env.server.service import Service
from code_review_env.server.store import EpisodeStore
from code_review_env.server.web.routes import playground_routes


def mount_playground(app: FastAPI, service: Service, store: EpisodeStore) -> None:
    """Serves the page at /web and /web/, and makes / lead there."""
    app.include_router(playground_routes(service, store))
