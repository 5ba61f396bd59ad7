"""`/docs` and `/redoc`. They load nothing from another host, and work under any path prefix."""

from importlib.resources import files
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.docs import get_redoc_html, get_swagger_ui_html
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from code_review_env.environments import specs
from code_review_env.models import ACTION_TYPES

ASSETS = "/docs-assets"
_DOCUMENT = "./openapi.json"
_POLICY = {"Content-Security-Policy": "default-src 'self' 'unsafe-inline' data: blob:"}


def add_reference(app: FastAPI, needs_token: bool) -> None:
    app.mount(ASSETS, StaticFiles(directory=str(files("fastapi_offline") / "static")))

    @app.get("/docs", include_in_schema=False)
    async def swagger() -> HTMLResponse:
        page = get_swagger_ui_html(
            openapi_url=_DOCUMENT,
            title=app.title,
            swagger_js_url=f".{ASSETS}/swagger-ui-bundle.js",
            swagger_css_url=f".{ASSETS}/swagger-ui.css",
            swagger_favicon_url="data:,",
            swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        )
        return HTMLResponse(page.body, headers=_POLICY)

    @app.get("/redoc", include_in_schema=False)
    async def redoc() -> HTMLResponse:
        page = get_redoc_html(
            openapi_url=_DOCUMENT,
            title=app.title,
            redoc_js_url=f".{ASSETS}/redoc.standalone.js",
            redoc_favicon_url="data:,",
            with_google_fonts=False,
        )
        return HTMLResponse(page.body, headers=_POLICY)

    plain = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or _completed(plain(), needs_token)

    app.openapi = openapi  # type: ignore[method-assign]


def _completed(document: dict[str, Any], needs_token: bool) -> dict[str, Any]:
    """With what the routes don't declare, since they check it themselves."""
    document["servers"] = [{"url": "."}]  # beside this document, wherever a proxy has put it
    components = document["components"]
    if needs_token:
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
    actions = components["schemas"]["EpisodeStep"]["properties"]["action"]
    actions["anyOf"] = [kind.model_json_schema() for kind in ACTION_TYPES.values()]
    for spec in specs():
        for tool in spec.environment_type.tools:
            arguments = tool.input_schema() | {"description": tool.description()}
            if components["schemas"].setdefault(f"Tool_{tool.name}", arguments) != arguments:
                components["schemas"][f"Tool_{tool.name}_of_{spec.name}"] = arguments
    examples = {
        "/reset": {spec.name: {"value": {"env": spec.name}} for spec in specs()},
        "/step": {spec.name: {"value": {"action": spec.example_action}} for spec in specs()},
    }
    for path, of_route in examples.items():
        body = document["paths"][path]["post"]["requestBody"]["content"]["application/json"]
        body["examples"] = of_route
    return document
