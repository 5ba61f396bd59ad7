"""The playground at /web."""

from functools import partial

from fastapi import FastAPI, Request
from fastapi.responses import RedirectResponse
from starlette.routing import Route

from code_review_env.server.service import Service
from code_review_env.server.store import EpisodeStore
from code_review_env.server.web.gate import PATH, Gate
from code_review_env.server.web.page import build_page


def mount_playground(app: FastAPI, service: Service, store: EpisodeStore) -> None:
    """Serves the page at /web and /web/, and makes / lead there. It is built on the first visit."""
    gate = Gate(partial(build_page, service, store))
    app.router.routes += [Route("/", _lead_to_the_page), Route(PATH, gate, methods=["GET"])]
    app.mount(PATH, gate)


async def _lead_to_the_page(request: Request) -> RedirectResponse:
    # Relative, so that it holds behind a proxy that changes the scheme, the host or the path.
    query = request.url.query
    return RedirectResponse(f".{PATH}/?{query}" if query else f".{PATH}/")
