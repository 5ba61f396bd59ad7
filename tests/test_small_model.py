"""The manual's commands for a real small model, on two tasks each."""

import json
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from manual import UV_RUN, blocks_for
from servers import free_port
from support import wait_until

pytest.importorskip("transformers", reason="needs transformers, which .ci/trainers installs")
pytestmark = pytest.mark.slow

SERVE, PULL_REQUESTS, DIFFS = blocks_for(__file__, "docs/evaluate.md")


@pytest.fixture(scope="module")
def port():
    from huggingface_hub import snapshot_download

    port = str(free_port())
    program, *arguments = shlex.split(SERVE.replace("8000", port))
    try:
        snapshot_download(arguments[1], allow_patterns=["*.json", "*.txt", "*.safetensors"])
    except OSError as error:
        pytest.skip(f"needs {arguments[1]} from the Hub: {error}")

    def is_up():
        assert server.poll() is None, "the model's server ended"
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success

    with subprocess.Popen([Path(sys.executable).with_name(program), *arguments]) as server:
        try:
            wait_until(is_up, 300)
            yield port
        finally:
            server.terminate()


def evaluate(cli, snippet, port):
    snippet = re.sub(r"--limit \d+", "--limit 2", snippet.replace("8000", port))
    command = UV_RUN.sub("", snippet).replace("\\\n", "")
    _, *arguments = shlex.split(command.replace("tokens 128", "tokens 8"))
    status, _, errors = cli(*arguments)
    assert not status, errors
    (report,) = json.loads(cli("report", arguments[-1], "--json")[1])
    assert (report["episodes"], report["unscored"]) == (2, 0) and report["completion_tokens"] > 0
    return report


def test_it_reviews_pull_requests(cli, port, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert evaluate(cli, PULL_REQUESTS, port)["pr"]["tasks"] == 2


def test_a_verdict_that_is_started_for_it_can_be_read(cli, port, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert evaluate(cli, DIFFS, port)["unreadable"] == 0
