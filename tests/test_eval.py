import itertools
import json
import multiprocessing
import signal
import threading
import zlib
from collections import Counter

import pytest
from servers import free_port, scripted_model
from support import CLAMP, classic, wait_until, write_jsonl

from code_review_env.cli import main
from code_review_env.environments.episodes.sampling import spread_sample
from code_review_env.evaluation.runner import MOST_LOST_IN_A_ROW
from code_review_env.evaluation.runs import read_run
from code_review_env.tasks import Entry, open_pack

APPROVE = '{"action_type": "approve"}'
FIXES = [entry.task() for entry in open_pack("classic").select("fix")]


def middling_model(prompt):
    """Its answer depends on the prompt alone, and is right, wrong or unreadable."""
    draw = zlib.crc32(prompt.encode()) % 3
    for task in FIXES:
        if task.broken_code.strip() in prompt:
            return [task.solution, task.broken_code, "No idea."][draw]
    return [APPROVE, '{"action_type": "flag_bug", "severity": "medium"}', "Hm. Ünsure."][draw]


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8-sig").splitlines() if line]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "runs" / "run.jsonl"


@pytest.fixture
def figures(cli):
    def figures(path):
        return {**json.loads(cli("report", path, "--json")[1])[0], "run": None}

    return figures


@pytest.fixture
def model():
    """Change `script` to change its mind."""
    with scripted_model(lambda prompt: endpoint.script(prompt)) as endpoint:
        endpoint.script = middling_model
        yield endpoint


@pytest.fixture
def evaluate(cli, model, out):
    def evaluate(*flags, pack="classic", out=out):
        return cli("eval", pack, "--out", out, "--model", "m", "--base-url", model.url, *flags)

    return evaluate


def test_a_run_holds_every_prompt_answer_and_reward(evaluate, model, out, own_pack):
    answers = iter(["No idea.", CLAMP["broken_code"], f"```python\n{CLAMP['solution']}```"])
    model.script = lambda prompt: next(answers)
    flags = ("--temperature", "0.3", "--max-tokens", "77", "--extra-body", '{"top_p": 0.9}')
    status, printed, errors = evaluate(*flags, pack=own_pack)
    header, episode = lines(out)
    assert status == 0 and "1 episodes, 0 unscored" in printed and "1/1" in errors
    assert header["format"] == 2
    assert header["settings"]["pack_digest"] == open_pack(own_pack).digest
    assert (episode["task_id"], episode["score"]) == ("clamp", 1)
    steps = episode["steps"]
    assert [s["prompt"] for s in steps] == [r["messages"][0]["content"] for r in model.requests]
    assert [(s["reward"], s["readable"]) for s in steps] == [(0, False), (0.25, True), (1, True)]
    assert (steps[0]["answer"], steps[0]["completion_tokens"]) == ("No idea.", 2)
    assert [model.requests[0][f] for f in ("temperature", "max_tokens", "top_p")] == [0.3, 77, 0.9]


@pytest.mark.slow
def test_three_kills_and_a_flaky_endpoint_change_nothing(evaluate, model, out, tmp_path, figures):
    flags = ["--samples", "3", "--concurrency", "4", "--retries", "12"]
    calm = tmp_path / "calm.jsonl"
    assert evaluate(*flags, out=calm)[0] == 0
    calls_for_all = len(model.requests)

    calls, allowance = itertools.count(), threading.Semaphore(0)

    def flaky(prompt):
        if (call := next(calls)) % 5 == 0:
            return (429, 500, 503)[call % 3]
        # Only so many answers are given, so that every kill falls in the middle of the run.
        return middling_model(prompt) if allowance.acquire(timeout=0.05) else 503

    model.script = flaky
    command = ["eval", "classic", "--out", str(out), "--model", "m", "--base-url", model.url]
    # A fork server imports OpenEnv once for the three processes.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["code_review_env.evaluation.runner"])

    def written():
        return out.read_bytes().count(b"\n") if out.exists() else 0

    for _ in range(3):
        allowance.release(calls_for_all // 4)
        enough = written() + 4
        process = processes.Process(target=main, args=([*command, *flags, "--retries", "99999"],))
        process.start()
        try:
            wait_until(lambda enough=enough: written() >= enough, 180)
            assert "another eval is writing" in evaluate(*flags)[2]
        finally:
            process.kill()
            process.join()
        assert process.exitcode == -signal.SIGKILL
        *whole, last = out.read_bytes().splitlines(keepends=True)
        out.write_bytes(b"".join(whole) + last[: len(last) // 2])
        assert figures(out)["unplayed"] > 0
    allowance.release(calls_for_all)

    assert evaluate(*flags)[0] == 0
    assert len(lines(out)) == 1 + 3 * len(open_pack("classic"))
    assert sorted(out.read_text().splitlines()) == sorted(calm.read_text().splitlines())
    assert figures(out) == figures(calm) and 0 < figures(out)["mean"] < 1


def test_ctrl_c_keeps_the_episodes_that_ended(evaluate, model, out, figures):
    calls, stopped = itertools.count(), threading.Event()

    def interrupt_the_sixth_call(prompt):
        if next(calls) == 5:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            stopped.wait(60)
        return APPROVE

    model.script = interrupt_the_sixth_call
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert evaluate("--env", "review", "--concurrency", "1")[0] == 130
    finally:
        signal.signal(signal.SIGINT, previous)
        stopped.set()
    assert (figures(out)["episodes"], figures(out)["unscored"]) == (5, 0)
    assert evaluate("--env", "review")[0] == 0 and len(model.requests) == 22


@pytest.mark.parametrize(
    ("damage", "played_again"),
    [
        (lambda data: data, 0),
        (lambda data: data[:-1], 0),
        (lambda data: data[:-2], 1),
        (lambda data: data[:-40] + b"\r\n\r\n", 1),
        (lambda data: b"\xef\xbb\xbf" + data[:-40].replace(b"\n", b"\r\n\r\n"), 1),
        (lambda data: data[:60], 3),
        (lambda data: data[:3], 3),
        (lambda data: b"", 3),
    ],
)
def test_it_goes_on_from_any_last_line(evaluate, model, out, figures, damage, played_again):
    evaluate("--env", "review", "--limit", "3")
    whole = figures(out)
    out.write_bytes(damage(out.read_bytes()))
    assert evaluate("--env", "review", "--limit", "3")[0] == 0
    assert figures(out) == whole and len(lines(out)) == 4
    assert len(model.requests) == 3 + played_again


def test_other_settings_are_refused_by_name(evaluate, out, tmp_path):
    pack = write_jsonl(tmp_path / "mine.jsonl", [CLAMP])
    evaluate(pack=pack)
    before = out.read_bytes()
    status, _, errors = evaluate("--model", "other", "--max-tokens", "9", pack=pack)
    assert status == 1 and "model was 'm', now 'other'; max_tokens was 1024, now 9." in errors
    write_jsonl(pack, [{**CLAMP, "description": "Changed."}])
    assert "pack_digest was" in evaluate(pack=pack)[2]
    assert out.read_bytes() == before


@pytest.mark.parametrize("text", ["my notes", json.dumps(CLAMP), '{"id": "cut'])
def test_a_file_that_is_no_run_is_left_alone(evaluate, out, text):
    out.parent.mkdir()
    out.write_text(text)
    status, _, errors = evaluate("--env", "review")
    assert status == 1 and "run.jsonl:1" in errors and out.read_text() == text


def test_lost_episodes_are_unscored_and_played_again(evaluate, model, out, figures):
    safe = classic("e5").diff.strip()
    model.script = lambda prompt: APPROVE if safe in prompt else 500
    flags = ("--env", "review", "--difficulty", "easy", "--retries", "2")
    status, _, errors = evaluate(*flags)
    assert status == 1 and "4 episodes have no score" in errors and len(model.requests) == 13
    assert [figures(out)[name] for name in ("episodes", "unscored", "mean")] == [5, 4, 1]

    model.script = lambda prompt: "Bananas."
    assert evaluate(*flags)[0] == 0 and len(model.requests) == 17
    names = ("episodes", "unscored", "unreadable", "mean")
    assert [figures(out)[name] for name in names] == [5, 0, 4, 0.2]


def test_a_dead_endpoint_stops_the_run_and_no_key_is_kept(cli, model, out, figures, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    model.script = lambda prompt: 401
    flags = ("--env", "review", "--samples", "9", "--concurrency", "1")
    status, printed, errors = cli("eval", "classic", "--out", out, "--base-url", model.url, *flags)
    assert status == 1 and "Stopped" in errors and "Error code: 401" in errors
    assert (figures(out)["unscored"], figures(out)["mean"]) == (MOST_LOST_IN_A_ROW, None)
    assert model.requests[0]["authorization"] == "Bearer hf_secret"
    assert "hf_secret" not in out.read_text() + printed + errors


def test_a_password_in_the_url_is_not_kept(evaluate, model, out):
    url = model.url.replace("//", "//me:hunter2@") + "?key=hunter2"
    assert evaluate("--base-url", url, "--env", "review", "--limit", "1")[0] == 0
    assert "hunter2" not in out.read_text() and read_run(out).header.settings.base_url == model.url


def test_episodes_run_at_once(evaluate, model):
    together = threading.Barrier(4, timeout=60)
    model.script = lambda prompt: together.wait() * " " + APPROVE
    assert evaluate("--env", "review", "--limit", "8", "--concurrency", "4")[0] == 0


def test_answers_cut_off_by_the_token_limit_are_counted(evaluate, model, out, figures):
    model.script = lambda prompt: {"choices": [{"message": {}, "finish_reason": "length"}]}
    evaluate("--env", "review", "--limit", "2")
    assert [figures(out)[name] for name in ("cut_off", "unreadable", "mean")] == [2, 2, 0]


def test_a_server_gives_the_same_run(cli, url, tmp_path, figures):
    here, there = tmp_path / "here.jsonl", tmp_path / "there.jsonl"
    flags = ("eval", "classic", "--agent", "rules", "--difficulty", "easy")
    assert cli(*flags, "--out", here)[0] == cli(*flags, "--out", there, "--url", url)[0] == 0
    assert read_run(here) == read_run(there)
    whole = {g["env"]: g for g in figures(here)["groups"] if g["difficulty"] == "easy"}
    assert {env: g["tasks"] for env, g in whole.items()} == {"review": 5, "fix": 3, "refactor": 1}
    assert whole["fix"]["mean"] > whole["fix"]["floor"]["mean"] == 0


def test_a_server_without_this_pack_is_refused(evaluate, model, url, out, tmp_path):
    changed = write_jsonl(tmp_path / "own.jsonl", [{**CLAMP, "description": "Changed."}])
    unknown = write_jsonl(tmp_path / "unknown.jsonl", [CLAMP])
    assert "other tasks than the local one" in evaluate("--url", url, pack=changed)[2]
    assert "Unknown pack" in evaluate("--url", url, pack=unknown)[2]
    assert "can't play" in evaluate("--url", f"http://127.0.0.1:{free_port()}")[2]
    assert not out.exists() and not model.requests


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--samples", "0"), "from 1 up"),
        (("--temperature", "nan"), "from 0 up"),
        (("--extra-body", "[1]"), "JSON object"),
        (("--split", "train"), "no task with"),
        (("--agent", "rules"), "asks no model"),
        (("--base-url", "127.0.0.1:9"), "must start with http"),
    ],
)
def test_bad_flags(evaluate, out, flags, message):
    status, _, errors = evaluate(*flags)
    assert status != 0 and message in errors and not out.exists()


def test_a_limit_draws_a_fair_and_spread_out_sample():
    entries = [
        Entry(f"{program}-{level}-{n}", "fix", level, "test", str(program), b"{}")
        for program in range(10)
        for level, count in (("easy", 3), ("hard", 1))
        for n in range(count)
    ]
    samples = [spread_sample(entries, 8, seed) for seed in range(500)]
    assert samples[0] == spread_sample(entries[::-1], 8, 0) != samples[1]
    assert set(samples[0]) < set(spread_sample(entries, 13, 0))
    assert [len(set(spread_sample(entries, n, 0))) for n in range(1, 42)] == [*range(1, 41), 40]
    for sample in samples:
        easy = [entry.program for entry in sample if entry.difficulty == "easy"]
        assert len(set(sample)) == 8 and len(set(easy)) == len(easy) == 6
    drawn = Counter(entry for sample in samples for entry in sample)
    assert len(drawn) == 40 and 65 < min(drawn.values()) <= max(drawn.values()) < 135
