"""A real Dask cluster on loopback, whose workers have caches and temporary folders of their own."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
import wallet
from mined import files_of, mine_into, settings_file
from servers import free_port
from support import wait_until, write_jsonl
from test_mine import COMMAND
from test_repair import row_of

import repositories
from code_review_env.tasks.digests import renew_digests

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
pytestmark = pytest.mark.slow
DASK = [sys.executable, "-m", "dask"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its address, and its workers' processes."""
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as held:

        def start(*arguments):
            own = tmp_path_factory.mktemp("machine")
            variables = {"TMPDIR": str(own), "CODE_REVIEW_ENV_CACHE": str(own / "cache")}
            quiet = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            process = subprocess.Popen(
                [*DASK, *arguments, *quiet],
                cwd=own,
                env=os.environ | variables,
                stderr=subprocess.DEVNULL,
            )
            held.enter_context(process)
            held.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, 120)
        yield address, workers


@pytest.fixture(scope="module")
def repos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repositories")
    return repositories.shop(folder / "shop"), wallet.wallet(folder / "wallet")


@pytest.fixture(scope="module")
def alone(repos, tmp_path_factory):
    mine_into(pack := tmp_path_factory.mktemp("alone") / "pack", *repos)
    renew_digests(pack)  # as the command does
    return pack


def arguments(repos, address, folder):
    flags = "--out", folder / "pack", "--settings", settings_file(folder, "shop", "wallet")
    return *(repo.folder for repo in repos), *flags, "--cluster", address


def has_a_task(folder):
    journal = folder / "pack/.mining/shop.jsonl"
    return journal.exists() and '"ground"' in journal.read_text()


def test_a_client_that_is_killed_goes_on_to_the_pack_of_one_machine(
    cluster, repos, alone, tmp_path, cli
):
    given = arguments(repos, cluster[0], tmp_path)
    with subprocess.Popen([*COMMAND, *given], stderr=subprocess.DEVNULL) as client:
        try:
            wait_until(lambda: has_a_task(tmp_path))
        finally:
            client.kill()
    assert cli("mine", *given)[0] == 0
    assert files_of(tmp_path / "pack") == files_of(alone)


def test_check_and_import_run_there_too(cluster, repos, alone, tmp_path, cli):
    assert cli("check", alone, "--cluster", cluster[0])[:2] == cli("check", alone)[:2]
    rows, flags = (
        write_jsonl(tmp_path / "rows.jsonl", [row_of(repos[1])]),
        arguments((), cluster[0], tmp_path),
    )
    assert (
        "Imported 1 of 1" in cli("import", "swebench", rows, "--repo", repos[1].folder, *flags)[1]
    )


def test_a_worker_that_is_killed_changes_nothing(cluster, repos, alone, tmp_path):
    command = [*COMMAND, *arguments(repos, cluster[0], tmp_path)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, stdout=subprocess.PIPE) as client:
        wait_until(lambda: has_a_task(tmp_path))
        cluster[1][0].kill()
        assert b"Failed" not in client.communicate()[0] and client.returncode == 0
    assert files_of(tmp_path / "pack") == files_of(alone)
