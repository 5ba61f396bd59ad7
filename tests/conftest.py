import os

import pytest
from hypothesis import settings
from support import CLAMP, write_jsonl

# Nothing in the tests may reach another host.
os.environ.update(
    GRADIO_ANALYTICS_ENABLED="False",
    HF_HUB_DISABLE_TELEMETRY="1",
    API_BASE_URL="http://127.0.0.1:9/v1",
)
for name in [n for n in os.environ if n.startswith("CODE_REVIEW_ENV_")]:
    if name != "CODE_REVIEW_ENV_UNSAFE":
        del os.environ[name]
# This run's own options would reach every pytest that a test starts.
for name in ("HF_TOKEN", "OPENAI_API_KEY", "MODEL_NAME", "ENV_URL", "PORT", "PYTEST_ADDOPTS"):
    os.environ.pop(name, None)

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def own_pack(tmp_path_factory):
    """A user's pack named `own`, with the one task `clamp`."""
    return write_jsonl(tmp_path_factory.mktemp("packs") / "own.jsonl", [CLAMP])


@pytest.fixture(scope="session")
def url(own_pack):
    from servers import serving

    with serving(packs=(str(own_pack),)) as server:
        yield server.url


@pytest.fixture
def env(url):
    from code_review_env import CodeReviewEnv

    with CodeReviewEnv(base_url=url).sync() as client:
        yield client


@pytest.fixture
def http(url):
    import httpx

    with httpx.Client(base_url=url, timeout=60) as client:
        yield client


@pytest.fixture
def cli(capsys):
    """Runs the command in this process, and gives its status, output and errors."""
    from code_review_env.cli import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        code = stop.value.code
        return (1, out, err + code) if isinstance(code, str) else (code, out, err)

    return run


@pytest.fixture(scope="module")
def browser():
    from visitors import chromium

    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, url):
    """At the end, no visitor may have met an error or asked another host."""
    from visitors import Visitor

    visitors = []

    def arrive(path, at=url, **context):
        visitors.append(Visitor(browser, at + path, **context))
        return visitors[-1]

    yield arrive
    for visitor in visitors:
        visitor.page.context.close()
    assert [mishap for visitor in visitors for mishap in visitor.mishaps] == []
