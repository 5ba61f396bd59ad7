"""Requests generated from the OpenAPI schema cause no 500 and damage no episode."""

from contextlib import suppress

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis.errors import Unsatisfiable
from servers import serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def api():
    with serving() as server, httpx.Client(base_url=server.url) as bystander:
        episode_id = bystander.post("/reset", json={"task_id": "e5"}).json()["episode_id"]
        before = bystander.get("/state").json()
        yield schemathesis.openapi.from_url(f"{server.url}/openapi.json")
        assert bystander.get("/state", params={"episode_id": episode_id}).json() == before


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_no_generated_request_causes_a_server_error(api, mode):
    operations = [result.ok() for result in api.get_all_operations()]
    assert {"/reset", "/step", "/grade", "/mcp"} < {operation.path for operation in operations}
    for operation in operations:

        @given(operation.as_strategy(generation_mode=mode))
        @settings(max_examples=25, suppress_health_check=list(HealthCheck))
        def sends(case):
            assert case.call().status_code < 500

        takes_input = operation.body or operation.query or operation.path_parameters
        if takes_input or mode.is_positive:
            with suppress(Unsatisfiable):  # a parameter that takes any text can't be made wrong
                sends()


@pytest.mark.parametrize("route", ["/reset", "/step", "/grade", "/mcp", "/code-review-env/task"])
@pytest.mark.parametrize(
    "body",
    [
        b"\xff",
        b"[" * 99_999,
        b"NaN",
        b'{"\\ud800": "\\ud800"}',
        b'{"episode_id": "\\ud800", "action": {}}',
        b'{"split": "\\ud800", "index": 0}',
        b'{"task_id": "\\ud800", "code": "\\ud800"}',
        b'{"jsonrpc": "2.0", "method": "\\ud800", "id": "\\ud800"}',
        b'{"seed": ' + b"9" * 5000 + b"}",
    ],
    ids=range(9),
)
def test_nor_does_a_body_that_is_barely_json(http, route, body):
    assert (
        http.post(route, content=body, headers={"Content-Type": "application/json"}).status_code
        < 500
    )
