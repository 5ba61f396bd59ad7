"""MCP on the server: the official client, and OpenEnv's own calls."""

import asyncio
import json
import tomllib
from contextlib import asynccontextmanager
from importlib.metadata import version

import httpx
import pytest
from mcp import ClientSession, McpError
from mcp.client.streamable_http import streamable_http_client
from openenv.cli._validation import _runtime_standard_profile
from openenv.core.mcp_client import MCPToolClient
from servers import serving
from support import CLAMP, ROOT, classic, one_task_pack, right_review
from websockets.sync.client import connect

from code_review_env.environments import spec_of
from code_review_env.models import PullRequestAction
from code_review_env.registry import ENVS
from code_review_env.training.pack import TrainingPack


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return one_task_pack(tmp_path_factory.mktemp("mcp"))[1]


@asynccontextmanager
async def connected(url, episode_id, **headers):
    async with (
        httpx.AsyncClient(headers=headers, timeout=60) as http,
        streamable_http_client(f"{url}/mcp?episode_id={episode_id}", http_client=http) as streams,
        ClientSession(*streams[:2]) as session,
    ):
        await session.initialize()
        yield session


def with_client(url, episode_id, use, **headers):
    """What `use` gives, or the McpError that it raises."""

    async def run():
        async with connected(url, episode_id, **headers) as session:
            try:
                return await use(session)
            except McpError as error:
                return error

    return asyncio.run(run())


def begin(http, **options):
    return http.post("/reset", json=options).json()["episode_id"]


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@pytest.mark.parametrize(("reproducer", "reward"), [({}, 1), ({"reproducer": "pass"}, 0.75)])
def test_the_official_client_plays_a_pull_request(url, http, task, reproducer, reward):
    review = right_review(task)["arguments"]
    review["findings"][0] |= reproducer

    async def use(session):
        calls = [("read_file", {"path": "nowhere"}), ("reset", {}), ("list_files", None)]
        calls.append(("run_python", {"code": "print('Error: none')"}))
        return [await session.call_tool(*call) for call in (*calls, *[("submit", review)] * 2)]

    episode = begin(http, task_id=task.id)
    missing, unknown, files, printed, end, again = with_client(url, episode, use)
    assert [r.isError for r in (missing, unknown, files, printed, end, again)] == [1, 1, 0, 0, 0, 1]
    assert "reset" not in again.content[0].text
    assert task.defects[0].path in files.content[0].text
    assert end.meta == {"reward": reward, "done": True} and "The mend" in end.content[0].text
    assert http.get("/state", params={"episode_id": episode}).json()["rewards"] == [0, 0, 0, reward]


@pytest.mark.parametrize("name", ENVS)
def test_each_episode_lists_its_own_tools(url, http, name):
    listed = with_client(url, begin(http, env=name), lambda session: session.list_tools()).tools
    declared = spec_of(name).environment_type.tools
    assert [(t.name, [*t.inputSchema["properties"]]) for t in listed] == [
        (tool.name, [*tool.model_fields]) for tool in declared
    ]


def test_reviews_sent_at_once_get_one_verdict(url, http, task):
    reviews = [right_review(task)["arguments"], {"verdict": "approve"}] * 3
    episode = begin(http, task_id=task.id)

    async def use(session):
        return await asyncio.gather(*(session.call_tool("submit", review) for review in reviews))

    assert sum(not result.isError for result in with_client(url, episode, use)) == 1


def test_an_unknown_episode_is_named(url):
    assert "no episode 'gone'" in str(with_client(url, "gone", lambda s: s.list_tools()))


def test_calls_are_under_the_token_the_limits_and_the_metrics(own_pack):
    bearer = {"Authorization": "Bearer secret"}
    with (
        serving(packs=(str(own_pack),), token="secret", max_sessions=1) as server,
        httpx.Client(base_url=server.url, headers=bearer) as http,
    ):
        episode = begin(http, pack="own", task_id="clamp")
        address = f"{server.url}/mcp?episode_id={episode}"
        assert httpx.post(address, json=rpc("tools/list")).status_code == 401
        assert http.post(address, content=b" " * (9 << 20)).status_code == 413
        full = http.post("/mcp", json=rpc("openenv/session/create")).json()["error"]
        assert "full" in full["message"]

        def submit(session):
            return session.call_tool("submit_code", {"code": CLAMP["solution"]})

        server.service.scheduler.lanes["quick"]._capacity = 0
        busy = with_client(server.url, episode, submit, **bearer).error
        assert "queue is full" in busy.message and busy.data == {"retry_after": 1}
        server.service.scheduler.lanes["quick"]._capacity = 1
        assert with_client(server.url, episode, submit, **bearer).meta["reward"] == 1
        assert 'verdicts_total{status="passed"} 1.0' in http.get("/metrics").text


def test_openenvs_own_client_plays_a_pull_request(url, task):
    with MCPToolClient(base_url=url).sync() as env:
        env.reset(task_id=task.id)
        assert "run_python" in [tool.name for tool in env.list_tools()]
        assert env.call_tool("run_python", code="print(42)").startswith("42")
        assert "Reward: 1.00" in env.call_tool("submit", **right_review(task)["arguments"])


def test_mcp_frames_on_ws_and_on_the_socket_of_mcp(url, http):
    def exchange(socket, message):
        socket.send(json.dumps(message))
        return json.loads(socket.recv())

    base = url.replace("http", "ws")
    call = rpc("tools/call", name="submit_code", arguments={"code": classic("easy_001").solution})
    with connect(f"{base}/ws", proxy=None) as socket:
        early = exchange(socket, {"type": "mcp", "data": call})
        assert early["type"] == "mcp" and "reset" in early["data"]["error"]["message"]
        exchange(socket, {"type": "reset", "data": {"task_id": "easy_001"}})
        assert exchange(socket, {"type": "mcp", "data": call})["data"]["result"]["_meta"]["done"]
        assert exchange(socket, {"type": "state"})["data"]["rewards"] == [1]
    with connect(f"{base}/mcp?episode_id={begin(http, task_id='easy_001')}", proxy=None) as socket:
        assert exchange(socket, call)["result"]["_meta"] == {"reward": 1, "done": True}
    with connect(f"{base}/ws?session_id=gone", proxy=None) as socket:
        assert "no episode" in json.loads(socket.recv())["data"]["message"]


@pytest.mark.parametrize("method", ["nonsense", "resources/list", "resources/read"])
def test_an_unknown_method_is_not_found(http, method):
    for where in ({}, {"episode_id": begin(http, env="review")}):
        answer = http.post("/mcp", params=where, json=rpc(method)).json()
        assert (answer["id"], answer["error"]["code"]) == (1, -32601)
        assert (
            http.post("/mcp", params=where, json=rpc("tools/call")).json()["error"]["code"]
            == -32602
        )


def test_the_examples_of_the_reference_work(http):
    body = http.get("/openapi.json").json()["paths"]["/mcp"]["post"]["requestBody"]
    where = {"episode_id": begin(http, env="pr")}
    examples = body["content"]["application/json"]["examples"].values()
    listed, called = (http.post("/mcp", params=where, json=e["value"]).json() for e in examples)
    assert listed["result"]["tools"] and not called["result"]["isError"]


def test_there_is_one_version(http):
    served = http.get("/openapi.json").json()["info"]["version"]
    assert served == http.get("/metadata").json()["version"] == version("code-review-env")
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert _runtime_standard_profile(declared) == "openenv-http/1.x"
    assert f"\nversion: {declared}\n" in (ROOT / "openenv.yaml").read_text()
    assert f"newTag: {declared}\n" in (ROOT / "deploy/kubernetes/kustomization.yaml").read_text()


def test_findings_in_a_string_are_read_on_every_route(http, env, task):
    review = right_review(task)["arguments"]
    review["findings"] = json.dumps(review["findings"])
    action = {"tool": "submit", "arguments": review}
    where = {"episode_id": begin(http, task_id=task.id)}
    called = http.post(
        "/mcp", params=where, json=rpc("tools/call", name="submit", arguments=review)
    )
    assert called.json()["result"]["_meta"]["reward"] == 1
    for sent in (action, {"message": json.dumps(review)}):
        step = {"episode_id": begin(http, task_id=task.id), "action": sent}
        assert http.post("/step", json=step).json()["reward"] == 1
    env.reset(task_id=task.id)
    assert env.step(PullRequestAction(**action)).reward == 1
    rollout = TrainingPack("projects").environment_factory("pr")()
    rollout.reset(task_id=task.id)
    rollout.submit(**review)
    assert rollout.get_reward() == 1
