"""Packs by URL, on a real S3 server and in fsspec's memory."""

import json
import shutil
import subprocess

import fsspec
import httpx
import pytest
import wallet
from mined import files_of, mine_into, settings_file
from servers import free_port, serving
from support import CLAMP, wait_until
from test_splits import small
from visitors import program

from code_review_env import TrainingPack
from code_review_env.server.settings import Settings
from code_review_env.tasks import PackError, open_pack
from code_review_env.tasks.digests import renew_digests

slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CODE_REVIEW_ENV_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def s3(tmp_path, monkeypatch):
    pytest.importorskip("s3fs", reason="needs the s3 extra")
    names = "master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc"
    ports = {name: free_port() for name in (*names.split(), "s3.port", "s3.port.grpc")}
    own = (
        "-s3 -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=16"
    )
    command = [program("weed"), "server", f"-dir={tmp_path}", "-s3.port.iceberg=0", *own.split()]
    command += [f"-{name}={port}" for name, port in ports.items()]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-secret"}  # for both sides
    for name, value in (keys | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setitem(fsspec.config.conf, "s3", {"endpoint_url": endpoint})

    def is_up():
        try:
            return httpx.get(endpoint).status_code < 500
        except httpx.TransportError:
            return False

    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(is_up, 120)
            (storage := fsspec.filesystem("s3")).mkdir("packs")
            yield storage
        finally:
            server.kill()


@slow
def test_a_pack_is_mined_into_s3_grown_from_another_machine_and_played(
    s3, tmp_path, cli, monkeypatch
):
    url, repos = "s3://packs/ours", [small(tmp_path / "shop"), wallet.wallet(tmp_path / "wallet")]
    flags = "--out", url, "--settings", settings_file(tmp_path, "shop", "wallet")
    assert f"serve --pack {url}" in cli("mine", repos[0].folder, *flags)[1]
    first = s3.info("packs/ours/snapshots/shop.zip", refresh=True)
    monkeypatch.setenv("CODE_REVIEW_ENV_CACHE", str(tmp_path / "another machine"))
    assert cli("mine", repos[1].folder, *flags)[0] == 0
    assert s3.info("packs/ours/snapshots/shop.zip", refresh=True) == first
    assert not list((tmp_path / "another machine").rglob("shop.zip"))

    for repo in repos:
        mine_into(tmp_path / "local", repo)
    assert files_of(next(iter(open_pack(url))).folder) == files_of(tmp_path / "local")
    assert cli("check", url)[0] == 0
    assert {row["repo"] for row in TrainingPack(url).rows(split=None)} == {"shop", "wallet"}
    monkeypatch.setenv("CODE_REVIEW_ENV_PACKS", url)
    with serving(packs=Settings.load().packs) as server:
        seen = httpx.post(f"{server.url}/reset", json={"pack": "ours", "env": "repair"}, timeout=60)
        assert seen.json()["observation"]["repo"] == "wallet"


@pytest.fixture
def published(tmp_path):
    """The URL of a pack of one task, and the storage that has it."""
    (folder := tmp_path / "own").mkdir()
    (folder / "tasks.jsonl").write_text(json.dumps(CLAMP))
    renew_digests(folder)
    memory = fsspec.filesystem("memory")
    memory.put(str(folder), f"/{tmp_path.name}/own", recursive=True)
    yield f"memory://{tmp_path.name}/own", memory
    memory.store.clear()


def test_it_is_fetched_once_and_serves_when_the_storage_is_gone(published, monkeypatch):
    url, memory = published
    assert (pack := open_pack(url)).name == "own" and "clamp" in pack
    monkeypatch.setattr(type(memory), "get_file", None)
    assert open_pack(url).digest == pack.digest
    memory.rm(url, recursive=True)
    assert open_pack(url).digest == pack.digest


def test_a_cached_file_that_was_changed_is_fetched_again(published):
    url, _ = published
    (open_pack(url)["clamp"].folder / "tasks.jsonl").write_text("")
    assert "clamp" in open_pack(url)


@pytest.mark.parametrize(
    ("name", "data", "why"),
    [
        ("tasks.jsonl", json.dumps(CLAMP | {"id": "other"}), "doesn't have the digest"),
        ("digests.json", '{"files": {"../../out": "0"}}', "damaged"),
        ("digests.json", '{"files": {"more.jsonl": "0"}}', "lacks 'more.jsonl'"),
    ],
)
def test_a_pack_that_is_not_what_its_digests_say_is_refused(published, name, data, why):
    url, memory = published
    memory.pipe_file(f"{url}/{name}", data.encode())
    with pytest.raises(PackError, match=why):
        open_pack(url)


def test_an_older_pack_and_a_single_file_need_no_digests(published, tmp_path):
    url, memory = published
    memory.rm(f"{url}/digests.json")
    assert "clamp" in open_pack(url) and "clamp" in open_pack(f"{url}/tasks.jsonl")
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(PackError, match="no pack there"):
        open_pack(f"{url}-not")


def test_the_setting_takes_urls_among_paths():
    packs = Settings(packs="a:s3://b/c:hf://datasets/d/e, http://f:80/g.jsonl,h").packs
    assert packs == ("a", "s3://b/c", "hf://datasets/d/e", "http://f:80/g.jsonl", "h")
