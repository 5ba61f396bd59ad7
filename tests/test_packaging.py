"""The image and the manifest, as OpenEnv's providers and validator use them."""

import runpy
import shlex
import shutil
import socket
import sys

import httpx
import pytest
import stand_in_docker
import yaml
from openenv.validation.manifest import ExecutionDeclaration
from openenv.validation.parsers.openenv_yaml import OpenEnvYamlParser
from openenv.validation.runner import run_validation
from openenv.validation.runtime.collector import collect_runtime_evidence
from openenv.validation.runtime.contracts import load_runtime_plan
from servers import free_port, server_process, serving
from support import ROOT, wait_until

from code_review_env import CodeReviewEnv
from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment

MANIFEST = OpenEnvYamlParser().parse(ROOT)


@pytest.mark.slow
@pytest.mark.parametrize("start", [CodeReviewEnv.from_docker_image, CodeReviewEnv.from_env])
def test_the_image_serves_a_provider_and_a_space_with_no_setting(start, tmp_path, monkeypatch):
    docker = tmp_path / "docker"
    docker.write_text(
        f'#!/bin/sh\nexec {shlex.join([sys.executable, stand_in_docker.__file__])} "$@"\n'
    )
    docker.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("PORT_FOR_7860", str(space := free_port()))
    with start("someone/code-review-env").sync() as env:
        env.reset(env="review")
        assert env.step({"action_type": "approve"}).reward > 0
        assert httpx.get(f"http://127.0.0.1:{space}/health").is_success
    assert stand_in_docker.instructions("EXPOSE") == ["7860 8000"]


@pytest.mark.slow
def test_the_manifests_app_starts_from_where_cloud_providers_look(tmp_path, monkeypatch):
    for source, target in map(str.split, stand_in_docker.instructions("COPY")):
        if target.startswith("/app/"):
            (folder := tmp_path / target[1:]).mkdir(parents=True, exist_ok=True)
            if (ROOT / source).is_dir():
                shutil.copytree(ROOT / source, folder, dirs_exist_ok=True)
            else:
                shutil.copy(ROOT / source, folder)
    home = tmp_path / "app" / "env"
    assert (home / MANIFEST.capabilities.oracle.location).is_file()
    app = yaml.safe_load((home / "openenv.yaml").read_text())["app"]
    monkeypatch.setattr("servers.ROOT", home)
    with server_process("-m", "uvicorn", app, "--port", "{port}") as server:
        assert httpx.post(f"{server.url}/reset", timeout=60).is_success


def test_both_ports_share_their_episodes_and_close_together():
    second = free_port()
    with serving(second_port=second) as server:
        episode = httpx.post(f"{server.url}/reset", timeout=60).json()["episode_id"]
        step = {"episode_id": episode, "action": {"action_type": "approve"}}
        assert httpx.post(f"http://127.0.0.1:{second}/step", json=step).json()["reward"] > 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", second))


def test_a_second_port_that_is_taken_stops_nothing(capfd):
    other = socket.create_server(("127.0.0.1", 0))
    with other, serving(second_port=other.getsockname()[1]) as server:
        assert httpx.get(f"{server.url}/health", timeout=60).is_success
        wait_until(lambda: "Not listening on the second port" in capfd.readouterr().err)


def test_the_declared_task_counts_are_those_served():
    served = {split["name"]: split["num_tasks"] for split in CodeReviewEnvironment().list_splits()}
    declared = MANIFEST.capabilities.declared_task_count
    assert declared == served, f"openenv.yaml should declare:\n{yaml.dump(served, sort_keys=False)}"


def test_the_oracle_earns_the_top_reward(url):
    oracle = runpy.run_path(str(ROOT / MANIFEST.capabilities.oracle.location))
    assert oracle["lowest_reward"](url) == MANIFEST.reward.range[1]


def test_the_runtime_plan_plays_to_its_end(url):
    plan = load_runtime_plan(ROOT, ExecutionDeclaration())
    assert collect_runtime_evidence(url, plan, episode_timeout_s=120).failure_reason is None
    with CodeReviewEnv(base_url=url).sync() as env:
        env.reset(**plan.reset.options)
        assert [env.step(action).done for action in plan.actions] == [False, True]


@pytest.mark.parametrize(("switch", "verdict"), [("# execution:", "warn"), ("execution:", "fail")])
def test_only_an_execution_block_makes_validation_need_docker(
    switch, verdict, tmp_path, monkeypatch
):
    """Once OpenEnv skips its build for want of an engine, the block can be switched on."""
    manifest = (ROOT / "openenv.yaml").read_text()
    (tmp_path / "openenv.yaml").write_text(manifest.replace("# execution:", switch))
    shutil.copy(ROOT / "Dockerfile", tmp_path)
    shutil.copytree(ROOT / "validation", tmp_path / "validation")
    monkeypatch.setenv("PATH", str(tmp_path))
    report = run_validation(tmp_path)
    results = {result.check_id: result for result in report.results}
    assert (report.verdict.value, results["static.manifest"].status.value) == (verdict, "pass")
    assert ("Docker client" in results["runtime.startup"].evidence[0]) == (verdict == "fail")
