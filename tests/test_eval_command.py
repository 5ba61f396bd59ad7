"""`eval --command`: any program plays, with its tools over MCP."""

import multiprocessing
import shlex
import sys

import psutil
import pytest
from servers import scripted_model
from support import ROOT, calling_agent, one_task_pack, right_review, wait_until

from code_review_env.cli import main
from code_review_env.evaluation import episodes
from code_review_env.evaluation.runs import read_run
from code_review_env.sandbox import SandboxError

APPROVE = ("submit", {"verdict": "approve"})


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    return one_task_pack(tmp_path_factory.mktemp("command") / "one")


@pytest.fixture
def submit(faulty):
    return "submit", right_review(faulty[1])["arguments"]


@pytest.fixture
def play(cli, faulty, tmp_path):
    def play(command, *flags):
        out = tmp_path / "run.jsonl"
        status = cli("eval", faulty[0], "--out", out, "--command", command, *flags)[0]
        (episode,) = read_run(out).episodes.values()
        assert status == (episode.score is None)
        return episode

    return play


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_the_example_agent_proves_a_finding(play, faulty, submit, monkeypatch):
    turns = iter([[("read_file", "{"), ("run_python", {"code": "print(42)"})], [submit]])
    with scripted_model(lambda _: next(turns)) as model:
        monkeypatch.setenv("API_BASE_URL", model.url)
        monkeypatch.setenv("MODEL_NAME", "m")
        episode = play(shlex.join([sys.executable, str(ROOT / "examples/mcp_agent.py")]))
    assert (episode.score, episode.ending) == (1, "finished"), episode.output
    assert faulty[1].diff in model.requests[0]["messages"][0]["content"]
    assert [m.role for m in episode.transcript] == ["user", *["assistant", "tool"] * 2]
    assert episode.transcript[2].content.startswith("42")


def test_a_wrong_review_stands_and_the_agent_is_not_told_the_answer(play, submit):
    episode = play(calling_agent(("reset", {}), APPROVE, submit))
    assert (episode.score, episode.ending, len(episode.steps)) == (0, "finished", 1)
    assert "Unknown tool" in episode.output and "defect" not in episode.output


def test_a_crash_is_unscored_and_shows_no_key(play, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "sk-0123456789")
    episode = play("echo bad key $SOME_API_KEY >&2; exit 3")
    assert (episode.score, episode.ending) == (None, "crashed")
    assert episode.error == "The command crashed, with status 3. bad key ***"


def test_a_key_is_masked_where_the_output_is_cut_and_the_last_words_are_words(play, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "sk-0123456789")
    episode = play("printf '%s%3980s\\n | Oh no\\n +--' $SOME_API_KEY; exit 1")
    assert "789" not in episode.output and episode.error.endswith("status 1. Oh no")


def test_a_crash_after_the_review_changes_nothing(play, submit):
    assert play(f"{calling_agent(submit)}; exit 3").score == 1


def test_an_agent_that_never_submits_earns_nothing(play):
    episode = play(f"cat; {calling_agent(('list_files', {}))}")
    assert (episode.score, episode.ending) == (0, "no_answer")


@pytest.mark.parametrize(("then", "ending"), [("wait", "timed_out"), ("true", "no_answer")])
@pytest.mark.slow
def test_nothing_that_it_started_outlives_its_episode(play, then, ending):
    episode = play(f"sleep 99 & echo $!; {then}", "--timeout", 1)
    assert (episode.score, episode.ending) == (0, ending)
    wait_until(lambda: not is_running(int(episode.output)), 10)


@pytest.mark.slow
def test_nor_an_eval_that_is_killed(faulty, tmp_path):
    noted = tmp_path / "pid"
    command = ["eval", str(faulty[0]), "--out", str(tmp_path / "run.jsonl")]
    command += ["--command", f"sleep 99 & echo $! > {noted}; wait"]
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["code_review_env.evaluation.runner"])
    (process := processes.Process(target=main, args=(command,))).start()
    pid = int(wait_until(lambda: noted.exists() and noted.read_text()))
    process.kill()
    wait_until(lambda: not is_running(pid), 10)


def test_its_endpoint_has_no_other_episode_or_route(play, submit):
    others = ('"${MCP_URL}0"', '"${MCP_URL%/mcp*}/reset"')
    episode = play("; ".join([*(f"MCP_URL={url} {calling_agent(submit)}" for url in others), ":"]))
    assert episode.score == 0 and "HTTP Error 404" in episode.output


def test_a_fault_of_ours_is_not_the_agents(play, submit, monkeypatch):
    async def failing(self, action):
        raise SandboxError("The sandbox failed.")

    monkeypatch.setattr(episodes.LocalEnv, "step", failing)
    episode = play(calling_agent(submit))
    assert (episode.score, episode.ending, episode.error) == (None, None, "The sandbox failed.")


@pytest.mark.parametrize("flags", [["--agent", "rules"], ["--model", "m"], ["--diff-only"]])
def test_a_command_is_the_whole_agent(cli, tmp_path, flags):
    status, _, errors = cli("eval", "projects", "--out", tmp_path / "r", "--command", ":", *flags)
    assert status == 1 and "leave out" in errors
