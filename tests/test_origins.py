"""Another site's page can't act on the server, and our own can, wherever it is served."""

import httpx
import pytest
from servers import serving
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from code_review_env.errors import UserError
from code_review_env.server.settings import Settings

ELSEWHERE = "http://elsewhere.example"
REBOUND = {"Origin": "http://rebound.example:7860", "Host": "rebound.example:7860"}


@pytest.fixture(scope="module")
def guarded():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPACE_HOST", "you-env.hf.space")
        with (
            serving(token="key", allowed_origins="HTTPS://App.example:443/") as server,
            httpx.Client(base_url=server.url, auth=("", "key")) as client,
        ):
            yield client


def test_every_route_that_acts_refuses_another_site(http, guarded):
    paths = http.get("/openapi.json").json()["paths"]
    posts = [path for path, methods in paths.items() if "post" in methods]
    assert {"/reset", "/step", "/grade", "/mcp"} < {*posts}
    for client in (http, guarded):
        for path in (*posts, "/web/open", "/web/play", "/web/aside", "/mcp?episode_id=a"):
            refusal = client.post(path, json={}, headers={"Origin": ELSEWHERE})
            assert refusal.status_code == 403 and "ALLOWED_ORIGINS" in refusal.json()["detail"]
        assert client.get("/state", headers={"Origin": ELSEWHERE}).status_code == 403


@pytest.mark.parametrize("path", ["/ws", "/mcp"])
def test_so_does_every_websocket(url, path):
    address = url.replace("http", "ws") + path
    with pytest.raises(InvalidStatus, match="403"):
        connect(address, origin=ELSEWHERE)
    with connect(address, origin=url) as socket:
        socket.send("{}")
        assert "error" in socket.recv()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost:1", "Host": "localhost:1"}, 200),
        ({"Origin": "http://[::1]:1", "Host": "[::1]:1"}, 200),
        ({"Origin": "https://ours.example", "Host": "ours.example"}, 200),
        ({"Origin": "https://ours.example", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://ours.example", "X-Forwarded-Host": "ours.example, inner"}, 200),
        ({"Origin": "http://ours.example", "X-Page-Origin": "http://ours.example"}, 200),
        ({"Origin": "http://localhost:2", "Host": "localhost:1"}, 403),
        ({"Origin": ELSEWHERE, "X-Forwarded-Host": "ours.example"}, 403),
        ({"Origin": ELSEWHERE, "Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": ELSEWHERE, "Sec-Fetch-Site": "cross-site", "X-Page-Origin": ELSEWHERE}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://["}, 403),
        (REBOUND, 403),
        (REBOUND | {"X-Forwarded-Host": REBOUND["Host"], "X-Page-Origin": REBOUND["Origin"]}, 403),
    ],
)
def test_whose_page_is_ours(http, headers, status):
    assert http.post("/reset", headers=headers).status_code == status


def test_the_pages_scripts_load_behind_any_proxy(http):
    assert http.get("/web/static/main.js", headers={"Origin": "http://ours.example"}).is_success


def test_a_space_a_listed_origin_and_a_name_with_the_token_are_let_in(guarded):
    for headers in ({"Origin": "https://you-env.hf.space"}, REBOUND):
        assert guarded.post("/reset", headers=headers).is_success
    listed = {"Origin": "https://app.example"}
    asking = listed | {"Access-Control-Request-Method": "POST"}
    answers = (
        guarded.options("/reset", headers=asking, auth=None),
        guarded.post("/reset", headers=listed),
    )
    for answer in answers:
        assert answer.is_success
        assert answer.headers["Access-Control-Allow-Origin"] == listed["Origin"]
    assert guarded.post("/reset", headers=listed, auth=None).status_code == 401
    assert guarded.post("/reset", headers={"Origin": "https://other.hf.space"}).status_code == 403


@pytest.mark.parametrize("given", ["example.com", "https://example.com/web", "https://*.example"])
def test_a_setting_that_is_no_origin_is_refused(monkeypatch, given):
    monkeypatch.setenv("CODE_REVIEW_ENV_ALLOWED_ORIGINS", f"*, {given}")
    with pytest.raises(UserError, match="is not an origin"):
        Settings.load()
