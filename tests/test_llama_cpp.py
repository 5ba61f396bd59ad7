"""One `pr` episode through a real llama.cpp server, an endpoint that we didn't write."""

import os
import subprocess
from contextlib import suppress

import httpx
import pytest
from servers import free_port
from support import one_task_pack, wait_until

from code_review_env.evaluation.runs import read_run

SERVER, MODEL = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_MODEL")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (SERVER and MODEL), reason="needs LLAMA_SERVER (llama-server) and LLAMA_MODEL (a GGUF)"
    ),
]

# The smallest models have no template with tools. llama.cpp infers the calls' format from this one,
# and such a model copies its three examples.
TEMPLATE = """\
{%- if tools %}<|im_start|>system
The tools:{% for tool in tools %} {{ tool.function.name }}{% endfor %}<|im_end|>
{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or "" }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>
{%- endfor %}<|im_end|>
{% if loop.first and tools %}{% for _ in range(3) %}<|im_start|>assistant
<tool_call>
{"name": "list_files", "arguments": {}}
</tool_call><|im_end|>
<|im_start|>tool
Again.<|im_end|>
{% endfor %}{% endif %}
{%- endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


@pytest.fixture
def endpoint(tmp_path):
    port = free_port()
    command = [SERVER, "--model", MODEL, "--host", "127.0.0.1", "--port", str(port), "--jinja"]
    command += ["--chat-template", TEMPLATE, "--threads", "1", "--parallel", "1", "-c", "1536"]

    def is_up():
        assert server.poll() is None, "llama-server ended"
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success

    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        try:
            wait_until(is_up, 120)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_calls_are_made_answered_and_scored(cli, endpoint, tmp_path):
    pack, _ = one_task_pack(tmp_path / "one")
    flags = ["--max-tokens", 40, "--retries", 0]
    cli("eval", pack, "--model", "m", "--base-url", endpoint, "--out", tmp_path / "run", *flags)
    (episode,) = read_run(tmp_path / "run").episodes.values()
    assert episode.error is None and episode.score is not None
    assert "failed to parse grammar" not in (tmp_path / "log").read_text()
    assert any(message.role == "tool" and not message.slip for message in episode.transcript)
