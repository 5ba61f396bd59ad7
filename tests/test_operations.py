"""Limits, recovery, the token and metrics: what a server that is left running needs."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest
from openenv.core import GenericEnvClient
from prometheus_client.parser import text_string_to_metric_families
from servers import server_process, serving
from support import CLAMP, classic, right_action, stage, wait_until, write_jsonl
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from code_review_env import CodeReviewEnv, ServerError
from code_review_env.graders import grade_fix, grade_stage
from code_review_env.graders.lint import lint
from code_review_env.sandbox import SANDBOX, SandboxError

APPROVE = {"action_type": "approve"}
SOLUTION = classic("easy_001").solution
SLOW_SOLUTION = f"import time\ntime.sleep(1.5)\n{SOLUTION}"


def ask(link, kind, data=None):
    link.send(json.dumps({"type": kind, "data": data or {}}))
    return json.loads(link.recv(60))["data"]


def metrics(url):
    families = text_string_to_metric_families(httpx.get(f"{url}/metrics").text)
    return {
        (sample.name.removeprefix("code_review_env_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def helpers(parent):
    found = []
    for process in parent.children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            found += [process] * ("forkserver" in command or command.endswith("ruff server"))
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_full_server_says_so_and_the_client_waits_for_room():
    with serving(max_sessions=1) as server, ThreadPoolExecutor() as pool:

        def reset(**options):
            with CodeReviewEnv(base_url=server.url, **options).sync() as env:
                return env.reset(task_id="e1").metadata["task_id"]

        with connect(server.ws) as first:
            ask(first, "reset")
            refused = httpx.post(f"{server.url}/reset")
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            with pytest.raises(ServerError, match=r"full \(1 sessions\)"):
                reset(retry_for_s=0)
            waiting = pool.submit(reset)
            with pytest.raises(TimeoutError):
                waiting.result(0.3)
        assert waiting.result(60) == "e1"


def test_a_finished_http_episode_gives_way():
    with serving(max_sessions=1) as server, httpx.Client(base_url=server.url) as http:
        http.post("/reset", json={"task_id": "e1"})
        http.post("/step", json={"action": APPROVE})
        with connect(server.ws) as link:
            assert "observation" in ask(link, "reset")


def test_idle_episodes_expire_and_the_client_goes_on():
    with serving(idle_seconds=0.5) as server, CodeReviewEnv(base_url=server.url).sync() as env:
        episode_id = httpx.post(f"{server.url}/reset").json()["episode_id"]
        seen = env.step(right_action(env.reset(difficulty="hard").observation)).observation
        wait_until(lambda: not server.service.sessions)
        expired = httpx.get(f"{server.url}/state", params={"episode_id": episode_id})
        assert expired.status_code == 404 and "expired" in expired.json()["detail"]
        env.step(right_action(seen))
        assert env.state().rewards == [0.9, 0.9]


def test_sizes_past_the_limits_are_refused():
    with serving(max_message_bytes=10_000, max_batch=2) as server:
        batch = [{"task_id": "easy_001", "code": ""}] * 3
        assert httpx.post(f"{server.url}/grade", json=batch).status_code == 413
        for route in ("/step", "/grade"):
            unannounced = httpx.post(f"{server.url}{route}", content=iter([b" " * 1000] * 100))
            assert unannounced.status_code == 413 and "10000 bytes" in unannounced.text
        with socket.create_connection(("127.0.0.1", server.port), 30) as raw:
            # No body is ever sent, so the answer can't have waited for one.
            raw.sendall(b"POST /mcp HTTP/1.1\r\nHost: x\r\nContent-Length: 100000\r\n\r\n")
            assert raw.recv(12) == b"HTTP/1.1 413"
        with CodeReviewEnv(base_url=server.url).sync() as env:
            env.reset(task_id="easy_001")
            with pytest.raises(ServerError, match="size limit"):
                env.step({"fixed_code": "#" * 100_000})
            assert env.step({"fixed_code": SOLUTION}).reward == 1


@pytest.mark.slow
def test_slow_submissions_hold_up_neither_quick_ones_nor_health(own_pack):
    sleeper = {"pack": "own", "task_id": "clamp", "code": "import time\ntime.sleep(99)"}
    with serving(packs=(str(own_pack),)) as server, ThreadPoolExecutor() as pool:
        batch = [sleeper] * 2 * server.service.scheduler.workers
        slow = pool.submit(httpx.post, f"{server.url}/grade", json=batch, timeout=120)
        wait_until(lambda: metrics(server.url)["queue", "slow"])
        quick = httpx.post(f"{server.url}/grade", json={**sleeper, "code": CLAMP["solution"]})
        assert quick.json()["score"] == 1 and httpx.get(f"{server.url}/health").is_success
        assert not slow.done()
        assert {row["status"] for row in slow.result().json()} == {"timeout"}


MALFORMED = [
    *("", "{", "[]", "7", "null", '{"type": []}', '{"type": "dance"}', b"\xff\x00", "[" * 9999),
    '{"type": "step"}',
    '{"type": "step", "data": []}',
    '{"type": "step", "data": {"action_type": NaN}}',
    '{"type": "step", "data": {"action_type": "approve", "comment": "\\ud800"}}',
    '{"type": "reset", "data": {"seed": 1e999}}',
    '{"type": "reset", "data": {"self": 1}}',
]


def test_malformed_frames_get_errors_and_damage_no_episode(url):
    with connect(url.replace("http", "ws") + "/ws") as link:
        ask(link, "reset", {"task_id": "e5"})
        before = ask(link, "state")
        for frame in MALFORMED:
            link.send(frame)
            answer = json.loads(link.recv(60))
            assert answer["type"] == "error" and answer["data"]["code"] != "EXECUTION_ERROR", frame
        assert ask(link, "state") == before
        assert ask(link, "step", APPROVE)["reward"] == 0.9


@pytest.mark.parametrize("name", ["review", "fix", "refactor"])
def test_the_client_replays_its_episode_on_a_new_server(name):
    poor = {"review": APPROVE, "fix": {"fixed_code": ""}, "refactor": {"code": ""}}[name]
    with serving() as first:
        env = CodeReviewEnv(base_url=first.url).sync().connect()
        env.reset(env=name)
        seen, before = env.step(poor).observation, env.state()
    with serving(port=first.port), env:
        assert env.state() == before
        assert env.step(right_action(seen)).reward >= 0.9 and env.state().step_count == 2


def test_a_replay_on_another_pack_is_an_error(own_pack, tmp_path):
    other = write_jsonl(tmp_path / "own.jsonl", [{**CLAMP, "description": "Changed."}])
    with serving(packs=(str(own_pack),)) as first:
        env = CodeReviewEnv(base_url=first.url).sync().connect()
        env.reset(pack="own")
    with serving(port=first.port, packs=(str(other),)), env:
        with pytest.raises(ServerError, match="went differently"):
            env.step({"fixed_code": ""})
        assert not env.reset(pack="own").done


@pytest.mark.slow
@pytest.mark.parametrize("victims", ["children", "fork servers and Ruff", "all"])
def test_killed_helpers_are_replaced_without_a_wrong_score(victims):
    def kill():
        ours = psutil.Process()
        for process in helpers(ours):
            with suppress(psutil.Error):
                if victims == "all" or (process.ppid() != ours.pid) == (victims == "children"):
                    process.kill()

    assert grade_stage(stage("easy"), stage("easy").solution).reward == 1
    with ThreadPoolExecutor() as pool:
        running = pool.submit(grade_fix, classic("easy_001"), SLOW_SOLUTION)
        with pytest.raises(TimeoutError):
            running.result(0.5)
        kill()
        assert running.result().score == 1
    kill()
    assert grade_stage(stage("hard"), stage("hard").messy_code).reward == 0.85


@pytest.mark.slow
def test_many_idle_ruffs_may_die_at_once():
    code = "import os\n" * 2000  # slow enough that each thread starts a Ruff of its own
    with ThreadPoolExecutor(12) as pool:
        findings = list(pool.map(lint, [code] * 12))
    ruffs = [process for process in psutil.Process().children() if process.name() == "ruff"]
    assert len(ruffs) > 4
    for process in ruffs:
        process.kill()
    assert lint(code) == findings[0]


@pytest.mark.slow
def test_sigterm_lets_a_running_step_finish_and_the_log_holds_no_secret(tmp_path):
    with (
        open(tmp_path / "log", "w") as log,
        server_process(log=log, CODE_REVIEW_ENV_TOKEN="sesame") as server,
        connect(server.url.replace("http://", "ws://me:sesame@") + "/ws?key=sesame") as link,
    ):
        listening = psutil.Process(server.process.pid)
        with suppress(psutil.AccessDenied):  # only root may look into the server
            assert {c.laddr.ip for c in listening.net_connections() if c.status == "LISTEN"} == {
                "127.0.0.1"
            }
        ask(link, "reset", {"task_id": "easy_001"})
        httpx.post(f"{server.url}/grade?token=sesame", json={"code": SOLUTION})
        link.send(json.dumps({"type": "step", "data": {"fixed_code": SLOW_SOLUTION}}))
        with pytest.raises(TimeoutError):
            link.recv(0.5)
        server.process.send_signal(signal.SIGTERM)
        assert json.loads(link.recv(60))["data"]["reward"] == 1
        with pytest.raises(ConnectionClosed):
            link.recv(60)
        server.process.wait(60)
    logged = (tmp_path / "log").read_text()
    assert (
        "Finished server" in logged and "sesame" not in logged and "calculate_average" not in logged
    )


@pytest.mark.slow
def test_no_process_outlives_kill_9():
    with server_process() as server, connect(server.url.replace("http", "ws") + "/ws") as link:
        ask(link, "reset", {"env": "refactor"})
        ask(link, "step", {"code": stage("easy").solution})
        link.send(json.dumps({"type": "step", "data": {"code": "import time\ntime.sleep(999)"}}))
        with pytest.raises(TimeoutError):
            link.recv(0.5)
        descendants = psutil.Process(server.process.pid).children(recursive=True)
        assert {"ruff"} < {process.name() for process in descendants}
        server.process.kill()
        wait_until(lambda: all(map(is_gone, descendants)))


def test_health_fails_while_the_sandbox_is_unproven_and_review_still_works(http, monkeypatch):
    def fail():
        raise SandboxError("use Docker")

    monkeypatch.setattr(SANDBOX, "has_passed_self_test", False)
    monkeypatch.setattr(SANDBOX, "self_test", fail)
    assert (http.get("/health").status_code, http.get("/health").json()) == (
        503,
        {"detail": "use Docker"},
    )
    assert http.post("/grade", json={"task_id": "easy_001", "code": ""}).status_code == 503
    http.post("/reset", json={"task_id": "e5"})
    assert http.post("/step", json={"action": APPROVE}).json()["reward"] == 0.9


def test_metrics():
    with serving() as server, CodeReviewEnv(base_url=server.url).sync() as env:
        env.reset(task_id="easy_001")
        env.step({"fixed_code": "("})
        env.step({"fixed_code": SOLUTION})
        httpx.post(f"{server.url}/grade", json={"task_id": "easy_001", "code": SOLUTION})
        seen = metrics(server.url)
    assert (seen["sessions",], seen["queue", "quick"]) == (1, 0)
    assert (seen["verdicts_total", "passed"], seen["verdicts_total", "syntax_error"]) == (2, 1)
    assert (seen["step_seconds_count", "fix"], seen["reward_sum", "fix"]) == (2, 1)


@pytest.fixture(scope="module")
def guarded():
    with serving(token="sesame") as server:
        yield server


@pytest.mark.parametrize(
    "route",
    [
        "POST /reset",
        "POST /step",
        "GET /state",
        "POST /grade",
        "POST /mcp",
        "GET /tasks",
        "GET /web/",
        "GET /web/config",
        "GET /code-review-env/splits",
    ],
)
def test_the_token_guards_a_route(guarded, route):
    method, path = route.split()

    def status(**credentials):
        return httpx.request(method, guarded.url + path, **credentials).status_code

    for wrong in ("", "Bearer", "Bearer sesam", "Basic !", "Basic c2VzYW1l"):
        assert status(headers={"Authorization": wrong}) == 401
    assert status(headers={"Authorization": "Bearer sesame"}) != 401
    assert status(auth=("anyone", "sesame")) != 401


def test_the_token_guards_the_websockets_but_not_health(guarded, monkeypatch):
    assert httpx.get(f"{guarded.url}/health").is_success
    for path in ("/ws", "/mcp"):
        with pytest.raises(InvalidStatus, match="401"):
            connect(guarded.ws.removesuffix("/ws") + path)
    with pytest.raises(ServerError, match="CODE_REVIEW_ENV_TOKEN"):
        CodeReviewEnv(base_url=guarded.url, token="wrong").sync().connect()
    with GenericEnvClient(base_url=guarded.url.replace("//", "//any:sesame@")).sync() as generic:
        assert not generic.reset().done
    monkeypatch.setenv("CODE_REVIEW_ENV_TOKEN", "sesame")
    with CodeReviewEnv(base_url=guarded.url).sync() as env:
        assert not env.reset().done
