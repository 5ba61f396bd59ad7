"""What endpoints do besides answering, and what `report` makes of a run that lost episodes."""

import asyncio
import itertools
import json
import random
import re
import threading

import pytest
from servers import scripted_model
from support import ROOT

from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment
from code_review_env.evaluation.agents import ModelAgent, ModelCallFailed
from code_review_env.evaluation.replies import NoAnswer, Reply
from code_review_env.evaluation.truncation import TokenCounts

APPROVE = '{"action_type": "approve"}'


def completion(content=APPROVE, reason="stop", **fields):
    return {"choices": [{"message": {"content": content}, "finish_reason": reason}], **fields}


def refusal(message, param):
    return 400, {"error": {"message": message, "type": "invalid_request_error", "param": param}}


def ask(script, **options):
    async def once(url):
        agent = ModelAgent("m", url, **options)
        try:
            return await agent.answer(CodeReviewEnvironment().reset(env="review", seed=0))
        finally:
            await agent.close()

    with scripted_model(script) as model:
        return asyncio.run(once(model.url))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.fixture
def model():
    with scripted_model(lambda prompt: endpoint.script(prompt)) as endpoint:
        yield endpoint


@pytest.fixture
def evaluate(cli, model, out):
    def evaluate(script, *flags):
        model.script = script
        where = ("--out", out, "--model", "m", "--base-url", model.url)
        status = cli("eval", "classic", "--env", "review", *where, *flags)[0]
        return status, json.loads(cli("report", out, "--json")[1])[0]

    return evaluate


@pytest.mark.parametrize(
    "body",
    [
        completion(reason="error"),
        completion(None, "abort"),
        completion(error={"message": "overloaded"}),
        {"error": "overloaded"},
        {"choices": [{"message": {"content": ""}, "error": {"code": 502}}]},
    ],
)
def test_a_failure_inside_a_200_is_unscored_and_played_again(evaluate, body):
    status, run = evaluate(lambda prompt: body, "--limit", "2")
    assert (status, run["unscored"], run["mean"]) == (1, 2, None)
    status, run = evaluate(lambda prompt: APPROVE, "--limit", "2")
    assert (status, run["unscored"], run["answers"]) == (0, 0, 2)


def test_filtered_answers_are_counted_apart(evaluate):
    run = evaluate(lambda prompt: completion(None, "content_filter"), "--limit", "2")[1]
    assert [run[name] for name in ("filtered", "unreadable", "cut_off", "unscored")] == [2, 0, 0, 0]


@pytest.mark.parametrize(("flags", "limit"), [((), 25_000), (("--max-tokens", "77"), 77)])
def test_a_reasoning_model_needs_no_flags(evaluate, model, flags, limit):
    def reasoning_model(prompt):
        request = next(r for r in model.requests[::-1] if r["messages"][0]["content"] == prompt)
        if "max_tokens" in request:
            return refusal(
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead.",
                "max_tokens",
            )
        if "temperature" in request:
            return refusal(
                "Unsupported value: 'temperature' does not support 0.0 with this model. "
                "Only the default (1) value is supported.",
                "temperature",
            )
        return APPROVE

    status, run = evaluate(reasoning_model, "--retries", "0", "--concurrency", "3", *flags)
    assert status == 0 and run["sampling_sent"] == {"max_completion_tokens": limit}
    assert len(model.requests) <= run["answers"] + 2 * 3


@pytest.mark.parametrize(
    "message",
    ["'max_tokens' or 'max_completion_tokens' is too large", "Unsupported parameter: 'max_tokens'"],
)
def test_a_refusal_that_nothing_mends_is_reported(message):
    with pytest.raises(ModelCallFailed, match="max_tokens"):
        ask(lambda prompt: refusal(message, "max_tokens"))


def test_a_reply_that_trickles_for_ever_times_out_and_is_retried():
    def trickle():
        while not threading.Event().wait(0.01):
            yield b" "

    with pytest.raises(ModelCallFailed, match="timed out"):
        ask(lambda prompt: trickle(), timeout=0.2, retries=0)
    replies = itertools.chain([trickle()], itertools.repeat(APPROVE))
    assert ask(lambda prompt: next(replies), timeout=0.3, retries=50).readable


@pytest.mark.parametrize(
    ("count", "read"), [(1.5, 2), ("12", 12), (-1, 0), (None, 0), ([], 0), (float("nan"), 0)]
)
def test_odd_usage_loses_no_answer(count, read):
    answer = ask(lambda prompt: completion(usage={"prompt_tokens": count}))
    assert (answer.readable, answer.prompt_tokens, answer.completion_tokens) == (True, read, 0)


def test_content_in_parts_is_read_less_its_thinking():
    parts = [{"type": "thinking", "thinking": "ignore"}, {"type": "text", "text": APPROVE}]
    assert ask(lambda prompt: completion(parts, usage="none")).text == APPROVE


def test_a_blind_agent_never_beats_the_floor_of_a_partial_run(evaluate, cli, out):
    evaluate(lambda prompt: APPROVE)
    header, *episodes = map(json.loads, out.read_text().splitlines())
    passed = [episode for episode in episodes if episode["score"] == 1]
    unscored = {**next(e for e in episodes if e not in passed), "score": None}

    def groups(header):
        out.write_text("".join(json.dumps(line) + "\n" for line in (header, unscored, *passed)))
        return json.loads(cli("report", out, "--json")[1])[0]["groups"]

    assert {(group["mean"], group["floor"]["mean"]) for group in groups(header)} == {(1, 1)}
    del header["blind_payments"]
    assert {group["floor"] for group in groups(header)} == {None}
    status, run = evaluate(lambda prompt: APPROVE)
    assert status == 0 and run["groups"][0]["floor"]["mean"] == header["floors"][0]["mean"] < 1


def test_a_damaged_last_line_is_named(cli, out, tmp_path):
    out.write_text((ROOT / "tests" / "data" / "run-format-1.jsonl").read_text()[:-30])
    status, printed, _ = cli("report", out, "--html", tmp_path / "report.html")
    assert status == 0 and "last line is damaged" in printed
    assert "is damaged" in (tmp_path / "report.html").read_text()
    assert json.loads(cli("report", out, "--json")[1])[0]["damaged_last_line"]


@pytest.mark.parametrize("episodes", [0, 1, 2])
def test_a_run_with_empty_groups_shows_no_nan(cli, out, tmp_path, episodes):
    stored, page = ROOT / "tests" / "data" / "run-format-1.jsonl", tmp_path / "report.html"
    out.write_text("\n".join(stored.read_text().splitlines()[: 1 + episodes]))
    shown = [cli("report", out, stored, *flags) for flags in (["--json"], ["--html", page])]
    assert [status for status, _, _ in shown] == [0, 0]
    assert not re.search(r"(?i)\bnan\b", shown[0][1] + shown[1][1] + page.read_text())


def test_a_floor_that_is_not_a_number_is_refused_with_its_line(cli, out):
    header = json.loads((ROOT / "tests" / "data" / "run-format-1.jsonl").read_text().split("\n")[0])
    header["floors"][0]["mean"] = float("nan")
    out.write_text(json.dumps(header))
    status, _, errors = cli("report", out)
    assert status == 1 and ":1: " in errors and "finite" in errors


def test_a_first_prompt_that_was_cut_short_is_noticed():
    reply = Reply("", "stop", prompt_tokens=2050, completion_tokens=1)
    TokenCounts().check([{"role": "user", "content": "word " * 2000}], reply)
    with pytest.raises(NoAnswer, match="read 2050 tokens of at least 5000"):
        TokenCounts().check([{"role": "user", "content": "word " * 5000}], reply)


@pytest.mark.parametrize("seed", range(20))
def test_dropping_the_oldest_messages_is_noticed_at_once_and_never_before(seed):
    draw, counts = random.Random(seed).randint, TokenCounts()
    sizes, history = [], []
    while True:
        words = draw(20, 400) if sizes else draw(700, 1500)
        sizes.append(2 * words)
        history.append({"role": "tool", "content": "word, " * words})
        kept = next(total for n in range(len(sizes)) if (total := sum(sizes[n:])) <= 4096)
        if kept < sum(sizes):
            break
        counts.check(history, Reply("", "stop", kept, 10))
    with pytest.raises(NoAnswer):
        counts.check(history, Reply("", "stop", kept, 10))
