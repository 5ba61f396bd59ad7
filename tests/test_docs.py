"""Every snippet of the docs is run, page by page, unless a comment before it says why not."""

import io
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import httpx
import pytest
from manual import UV_RUN
from markdown_it import MarkdownIt
from mined import START
from servers import scripted_model, serving
from support import ROOT, write_jsonl

from code_review_env.mining.settings import read_settings
from code_review_env.server import running
from repositories import SHIPPING, SHIPPING_TESTS, SOURCE, TESTS, Repository

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
EXCUSES = ("needs a GPU", "needs a container engine", "takes minutes")
NOT_PROGRAMS = ("", "text", "json")
# These start this very run: see .ci/run.
OUR_OWN_SET_UP = ("pip install uv", "pytest")
HUMANEVALPACK_ROW = {
    "task_id": "Python/0",
    "entry_point": "double",
    "prompt": 'def double(x):\n    """Twice x."""\n',
    "declaration": "def double(x):\n",
    "docstring": "Twice x.",
    "canonical_solution": "    return 2 * x\n",
    "buggy_solution": "    return 2 + x\n",
    "test": "def check(f):\n    assert f(2) == 4\n    assert f(3) == 6\ncheck(double)\n",
}


class Snippet(NamedTuple):
    language: str
    text: str
    note: str


def snippets(page):
    tokens = MarkdownIt().parse((ROOT / page).read_text())
    for before, token in zip(tokens, tokens[1:]):
        if token.type == "fence" and token.info not in NOT_PROGRAMS:
            note = re.fullmatch(r"<!-- (.*) -->\s*", before.content)
            yield Snippet(token.info, token.content, note[1] if note else "")


def commands(text):
    for line in text.replace("\\\n", "").splitlines():
        for command in re.sub(r"(^|\s)# .*", "", line).split("&&"):
            if (command := UV_RUN.sub("", command).strip()) not in ("", *OUR_OWN_SET_UP):
                yield command


@pytest.fixture
def run(cli, url, tmp_path, monkeypatch):
    """In a folder that has what the docs take for granted, beside a server and a model."""

    def serve_and_stop(settings):
        with serving(**settings.model_dump(include={"packs", "default"})) as server:
            assert httpx.post(f"{server.url}/reset", timeout=60).is_success

    def approving(last):
        return [("submit", {"verdict": "approve"})] if last.startswith("Review") else "Done."

    def command(line):
        piped, _, ours = line.rpartition("| ")
        program, *arguments = shlex.split(ours)
        assert program in ("code-review-env", "server", "curl", "python"), f"nothing runs `{line}`"
        if program == "python":
            return subprocess.run([sys.executable, *arguments], cwd=ROOT, check=True)
        if program == "curl":
            return subprocess.run(line.replace("curl ", "curl --fail "), shell=True, check=True)
        given = subprocess.check_output(piped, shell=True) if piped else b""
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        status, _, errors = cli(*["serve"] * (program == "server"), *arguments)
        assert not status, f"{line}\n{errors}"

    def run(snippet):
        text = snippet.text.replace("localhost:7860", url.removeprefix("http://"))
        text = text.replace("http://127.0.0.1:8000/v1", model.url)
        if snippet.language == "python":
            with ThreadPoolExecutor(1) as thread:  # which has no event loop
                thread.submit(exec, text, {"__name__": "__main__"}).result()
        elif snippet.language == "yaml":
            (tmp_path / "mine.yaml").write_text(text)
        elif snippet.language == "toml":
            (tmp_path / "settings.toml").write_text(text)
            assert read_settings(tmp_path / "settings.toml")
        else:
            for line in commands(text.replace('"python ', f'"{sys.executable} ')):
                command(line)

    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "tasks/packs/synth").mkdir(parents=True)
    (billing := tmp_path / "programs/billing").mkdir(parents=True)
    for path in sorted(ROOT.glob("programs/billing/*.py"))[:4]:  # all of them take minutes
        shutil.copy(path, billing)
    repository = Repository(tmp_path / "PATH_OR_GIT_URL").commit("Start", START)
    repository.commit("Add shipping", {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS})
    write_jsonl(tmp_path / "humanevalpack-python.jsonl", [HUMANEVALPACK_ROW])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running, "serve", serve_and_stop)
    with scripted_model(approving) as model:
        monkeypatch.setenv("API_BASE_URL", model.url)
        monkeypatch.setenv("MODEL_NAME", "m")
        yield run


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if not all(s.note for s in snippets(p))])
def test_a_pages_snippets_run(page, run):
    for snippet in snippets(page):
        if not snippet.note:
            run(snippet)


@pytest.mark.parametrize("page", [page for page in PAGES if any(s.note for s in snippets(page))])
def test_the_rest_say_why_not_and_name_files_that_exist(page):
    for _, text, note in snippets(page):
        if other_test := re.fullmatch(r"tested in (\S+)", note):
            assert (ROOT / other_test[1]).exists()
        elif note:
            assert note in EXCUSES
            named = re.findall(r"\b(?:benchmarks|deploy|examples|tasks)/[\w./]+", text)
            assert all((ROOT / path).exists() for path in named)
