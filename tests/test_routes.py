import json
import shutil
import subprocess
from types import SimpleNamespace

import httpx
import jsonschema
import pytest
from openenv.validation.graders.runtime import (
    ObservationSchemaGrader,
    RewardWellFormedGrader,
    StateContractGrader,
)
from openenv.validation.parsers.openenv_yaml import OpenEnvYamlParser
from openenv.validation.runtime.collector import collect_runtime_evidence
from openenv.validation.runtime.contracts import RuntimePlan
from servers import server_process, serving
from support import CLAMP, ROOT, classic

APPROVE = {"action": {"action_type": "approve"}}


@pytest.fixture
def fresh():
    with serving() as server:
        yield server.url


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_two_bare_curl_calls_play_a_step(fresh):
    def curl(*arguments):
        return json.loads(subprocess.check_output(["curl", "-sf", *arguments]))

    started = curl("-X", "POST", f"{fresh}/reset")
    stepped = curl(f"{fresh}/step", "-d", json.dumps(APPROVE))
    assert stepped["episode_id"] == started["episode_id"]
    assert curl(f"{fresh}/state")["rewards"] == [stepped["reward"]]


def test_a_bare_step_never_guesses(fresh):
    assert "Call /reset first" in httpx.post(f"{fresh}/step", json=APPROVE).json()["detail"]
    first, second = (httpx.post(f"{fresh}/reset").json()["episode_id"] for _ in range(2))
    refused = httpx.post(f"{fresh}/step", json=APPROVE)
    assert refused.status_code == 409 and "episode_id" in refused.json()["detail"]
    assert httpx.get(f"{fresh}/state", params={"episode_id": first}).json()["step_count"] == 0
    assert httpx.post(f"{fresh}/step", json=APPROVE).json()["episode_id"] == second


def test_cookies_keep_episodes_apart_and_an_id_outranks_them(url):
    with httpx.Client(base_url=url) as one, httpx.Client(base_url=url) as other:
        odd_id = 'a; b="é"\r\nX: y'
        assert one.post("/reset", json={"task_id": "e5", "episode_id": odd_id}).is_success
        other_id = other.post("/reset", json={"task_id": "e1"}).json()["episode_id"]
        assert one.post("/step", json={**APPROVE, "episode_id": other_id}).json()["reward"] == 0.1
        assert one.post("/step", json=APPROVE).json()["reward"] == 0.9
        assert one.get("/state").json()["episode_id"] == odd_id
        assert other.get("/state").json()["rewards"] == [0.1]


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("/reset", {"env": "lint"}, 422, "'review', 'fix', 'refactor', 'pr' or 'repair'"),
        ("/reset", {"pack": "/etc"}, 404, "Unknown pack"),
        ("/reset", [], 422, "dictionary"),
        ("/step", {**APPROVE, "episode_id": "nope"}, 404, "no episode 'nope'"),
        ("/step", {}, 422, "action: Field required"),
        ("/step", {"action": {"fixed_code": ""}}, 422, "a fix action"),
        ("/grade", {"task_id": "e1", "code": ""}, 404, "a review task, not a fix task"),
        ("/grade", {"task_id": "nope", "code": ""}, 404, "Unknown task_id"),
        ("/grade", [{"task_id": "easy_001"}], 422, "[0].code: Field required"),
        ("/grade", {"task_id": "easy_001", "code": "#" * (256 * 1024 + 1)}, 422, "256 KiB"),
    ],
)
def test_errors_name_their_cause(http, route, body, status, cause):
    http.post("/reset")
    response = http.post(route, json=body)
    assert response.status_code == status
    assert cause in response.json()["detail"] and len(response.text) < 1000


def test_tasks(http):
    everything = http.get("/tasks").json()
    assert everything["total"] == len(everything["tasks"]) == 30
    page = http.get("/tasks?env=fix&difficulty=medium&split=test&limit=1&offset=1").json()
    assert page == {
        "total": 3,
        "tasks": [
            {
                "id": "medium_002",
                "env": "fix",
                "pack": "classic",
                "difficulty": "medium",
                "split": "test",
                "grader": "code_review_env.graders:medium_grader",
            }
        ],
    }
    assert http.get("/tasks?pack=own").json()["total"] == 1
    assert http.get("/tasks?env=lint").status_code == 422


def test_grade(http):
    right = {"task_id": "easy_001", "code": classic("easy_001").solution}
    assert http.post("/grade", json=right).json() == {
        "score": 1,
        "tests_passed": 5,
        "total_tests": 5,
        "status": "passed",
        "feedback": "All 5 tests passed.",
    }
    codes = ["while True: pass", CLAMP["solution"], CLAMP["broken_code"], "("]
    batch = [{"pack": "own", "task_id": "clamp", "code": code} for code in codes]
    statuses = [row["status"] for row in http.post("/grade", json=batch).json()]
    assert statuses == ["timeout", "passed", "failed", "syntax_error"]
    assert http.post("/grade", json=[]).json() == []


@pytest.mark.parametrize("name", ["review", "fix", "refactor", "pr"])
def test_the_schema_describes_what_is_sent(http, name):
    schema = http.get("/schema").json()
    jsonschema.validate(
        http.post("/reset", json={"env": name}).json()["observation"], schema["observation"]
    )
    jsonschema.validate(http.get("/state").json(), schema["state"])
    assert not jsonschema.Draft202012Validator(schema["action"]).is_valid({"nonsense": 1})


@pytest.mark.parametrize(
    ("name", "action"),
    [
        ("review", APPROVE["action"]),
        ("fix", {"fixed_code": ""}),
        ("refactor", {"code": ""}),
        ("pr", {"tool": "list_files"}),
    ],
)
def test_the_runtime_checks_of_openenvs_validator(url, name, action):
    reset = {"episode_id": "validation", "seed": 42, "options": {"env": name}}
    plan = RuntimePlan(plan_schema_version="1", reset=reset, actions=[action] * 2)
    evidence = collect_runtime_evidence(url, plan, episode_timeout_s=120)
    assert evidence.failure_reason is None
    subject = SimpleNamespace(manifest=OpenEnvYamlParser().parse(ROOT))
    for grader in (RewardWellFormedGrader, ObservationSchemaGrader, StateContractGrader):
        assert grader().check(subject, evidence) == []


def test_openenvs_own_routes(http):
    assert http.get("/health").json() == {"status": "healthy"}
    assert http.get("/metadata").json()["name"] == "code-review-env"
    assert "swagger" in http.get("/docs").text


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ({}, -32600, "Invalid request"),
        ({"jsonrpc": "2.0", "id": 7, "method": "initialize"}, -32601, "/mcp?episode_id="),
        ({"jsonrpc": "2.0", "id": 7, "method": "tools/call"}, -32602, "name: Field required"),
    ],
)
def test_mcp_says_why_it_refuses(http, body, code, words):
    reply = http.post("/mcp", json=body).json()
    assert (reply["jsonrpc"], reply["id"], reply["error"]["code"]) == ("2.0", body.get("id"), code)
    assert words in reply["error"]["message"]


def test_mcp_opens_and_closes_a_session(http):
    def call(method, **params):
        body = {"jsonrpc": "2.0", "id": 1, "method": f"openenv/session/{method}", "params": params}
        return http.post("/mcp", json=body).json()["result"]

    assert call("close", session_id=call("create")["session_id"])["closed"] is True


@pytest.mark.slow
def test_uvicorn_serves_the_app_and_reads_the_variables(own_pack):
    variables = {"CODE_REVIEW_ENV_PACKS": str(own_pack), "CODE_REVIEW_ENV_DEFAULT": "fix"}
    command = ("-m", "uvicorn", "server.app:app", "--port", "{port}")
    with server_process(*command, ENABLE_WEB_INTERFACE="true", **variables) as server:
        assert httpx.post(f"{server.url}/reset").json()["observation"]["env"] == "fix"
        assert httpx.get(f"{server.url}/tasks?pack=own").json()["total"] == 1
