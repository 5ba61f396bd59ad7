"""`eval` with an endpoint's native tool calls."""

import json
import multiprocessing
import threading

import pytest
from servers import calling, scripted_model
from support import CLAMP, one_task_pack, right_review, wait_until

from code_review_env.cli import main
from code_review_env.environments.pr.tools import TOOLS
from code_review_env.evaluation.runs import read_run

LOOK = ("list_files", {})
IN_PASSING = 'I could send {"verdict": "approve"}, but'
TOO_LONG = (400, {"error": {"message": "This model's maximum context length is 8192 tokens."}})


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    return one_task_pack(tmp_path_factory.mktemp("tools") / "one")


@pytest.fixture
def submit(faulty):
    return "submit", right_review(faulty[1])["arguments"]


@pytest.fixture
def play(cli, faulty, tmp_path):
    """Gives the run's one episode, and the requests that the endpoint got."""
    out, left = tmp_path / "run.jsonl", []

    def play(*turns, flags=(), pack=faulty[0]):
        left.extend(turns)
        arguments = ("--model", "m", "--base-url", model.url, "--retries", 0, *flags)
        status = cli("eval", pack, "--out", out, *arguments)[0]
        (episode,) = read_run(out).episodes.values()
        assert status == (episode.score is None) and not left
        return episode, model.requests

    with scripted_model(lambda _: left.pop(0)) as model:
        yield play


def slips(episode):
    return [message.slip for message in episode.transcript if message.slip]


def test_a_review_with_parallel_calls_is_proved_and_kept_whole(play, faulty, submit, cli, tmp_path):
    path = faulty[1].defects[0].path
    reads = [("read_file", {"path": path, "end": 1}), ("run_python", {"code": "print(6 * 7)"})]
    episode, (first, second) = play(reads, [submit, LOOK])
    assert (episode.score, episode.ending, slips(episode)) == (1, "finished", ["after_the_end"])
    assert [tool["function"]["name"] for tool in first["tools"]] == [tool.name for tool in TOOLS]
    assert "$ref" not in json.dumps(first["tools"]) and "reproducer" in json.dumps(first["tools"])
    _, said, *answers = second["messages"]
    assert [m["tool_call_id"] for m in answers] == [call["id"] for call in said["tool_calls"]]
    assert answers[1]["content"].startswith("42\n")
    assert [m.content for m in episode.transcript[:4]] == [
        m["content"] or "" for m in second["messages"]
    ]
    assert [step.action["tool"] for step in episode.steps] == ["read_file", "run_python", "submit"]
    assert episode.last_observation["review"]["proved"] == 1
    (figures,) = json.loads(cli("report", tmp_path / "run.jsonl", "--json")[1])
    assert (figures["prompt_tokens"], figures["completion_tokens"]) == (200, 20)
    assert (figures["endings"], figures["slips"]) == ({"finished": 1}, {"after_the_end": 1})


def test_a_finding_with_no_proof_earns_less(play, submit):
    findings = [{**submit[1]["findings"][0], "reproducer": "pass"}]
    assert play([("submit", {**submit[1], "findings": findings})])[0].score == 0.75


@pytest.mark.parametrize(
    ("call", "slip", "advice"),
    [
        (("read_file", '{"path": "a'), "malformed_arguments", "not JSON"),
        (("read_file", "[1]"), "malformed_arguments", "one JSON object"),
        (("read_file", '{"path": "\\ud800"}'), "malformed_arguments", "not JSON"),
        (("bash -c", {}), "unknown_tool", "Valid: list_files"),
        (("forfeit", {}), "unknown_tool", "Valid: list_files"),
        (("read_file", {"file": "a"}), None, "read_file takes: path"),
    ],
)
def test_a_model_reads_what_was_wrong_with_a_call_and_goes_on(play, submit, call, slip, advice):
    episode, requests = play([call], [submit])
    assert (episode.score, slips(episode)) == (1, [slip] if slip else [])
    assert len(episode.steps) == (1 if slip else 2)
    assert sum(step.prompt_tokens for step in episode.steps) == 200
    _, said, answer = requests[1]["messages"]
    assert advice in answer["content"]
    echoed = said["tool_calls"][0]["function"]
    assert isinstance(json.loads(echoed["arguments"]), dict) and echoed["name"].isidentifier()
    assert episode.transcript[1].calls[0].name == call[0]


def test_the_dialects_of_endpoints(play, submit):
    turn = calling([LOOK, LOOK, LOOK])
    message = turn["choices"][0]["message"] | {"reasoning_content": "Hm."}
    one, two, three = message["tool_calls"]
    one["id"] = two["id"] = "same"
    one["extra_content"], two["function"]["arguments"] = {"signature": "s"}, ""
    three["id"], three["function"]["arguments"] = None, {"path": ""}
    episode, requests = play({"choices": [{"message": message}]}, [submit])
    said = requests[1]["messages"][1]
    assert len({call["id"] for call in said["tool_calls"]}) == 3 and not slips(episode)
    assert said["reasoning_content"] == episode.transcript[1].reasoning == "Hm."
    assert said["tool_calls"][0]["extra_content"] == {"signature": "s"}


def test_a_review_that_is_written_out_counts(play, submit):
    episode, requests = play("Let me think.", f"So:\n```json\n{json.dumps(submit[1])}\n```")
    assert (episode.score, slips(episode)) == (1, ["no_call"])
    assert "`submit`" in requests[1]["messages"][-1]["content"]


def test_remarks_that_are_not_scored_cost_nothing_but_a_slip_of_the_pen_is_refused(play, submit):
    (finding,) = submit[1]["findings"]
    misspelt = {**submit[1], "findings": [{**finding, "repro": "assert False"}]}
    remarked = {**submit[1], "summary": "No.", "findings": [{**finding, "severity": "high"}]}
    episode, _ = play([("submit", misspelt)], [("submit", remarked)])
    assert episode.score == 1 and "repro" in episode.transcript[2].content


@pytest.mark.parametrize(
    ("turn", "slip"),
    [
        ({"choices": [{"message": {"content": IN_PASSING}, "finish_reason": "length"}]}, "no_call"),
        (
            (400, {"error": {"code": "tool_use_failed", "failed_generation": IN_PASSING}}),
            "malformed_arguments",
        ),
    ],
)
def test_a_broken_turn_is_no_answer(play, submit, turn, slip):
    episode, _ = play(turn, [submit])
    assert (episode.score, slips(episode)) == (1, [slip])
    assert episode.transcript[1].content == IN_PASSING


@pytest.mark.parametrize(
    "refusal",
    [
        (400, {"error": {"code": "context_length_exceeded", "message": "Over the limit."}}),
        (422, {"error": "Input validation error: `inputs` tokens + `max_new_tokens` must be"}),
        (400, [{"error": {"message": "The input token count (9) exceeds the maximum"}}]),
        (400, {"error": "This model's maximum prompt length is 8"}),
        (400, {"error": {"message": "max_tokens must be at least 1, got -186."}}),
        (200, TOO_LONG[1]),
    ],
)
def test_a_full_window_in_the_words_of_other_endpoints(play, refusal):
    episode, _ = play([LOOK], refusal)
    assert (episode.score, episode.ending) == (0, "context_full")


@pytest.mark.parametrize(
    ("turns", "ending"),
    [
        (["Hm.", [("shell", {})], ""], "no_answer"),
        ([[LOOK], TOO_LONG], "context_full"),
        ([[LOOK] * 31], "finished"),
    ],
    ids=["three idle turns", "a full context", "out of steps"],
)
def test_these_are_the_models_failures(play, turns, ending):
    episode, _ = play(*turns)
    assert (episode.score, episode.ending) == (0, ending)
    assert episode.last_observation["review"]["defects"] == 1


@pytest.mark.parametrize(
    ("turns", "error"),
    [
        ([TOO_LONG], "first prompt is too long"),
        ([(400, {"error": {"message": "m does not support tools"}})], "--diff-only"),
        ([(400, {"error": "Out of credit."})], "Out of credit."),
        ([[LOOK], 500], "InternalServerError"),
    ],
)
def test_these_are_not_and_are_played_again(play, submit, turns, error):
    episode, _ = play(*turns)
    assert (episode.score, episode.ending) == (None, None) and error in episode.error
    assert play([submit])[0].score == 1


def test_diff_only_is_one_turn_without_tools(play, submit, cli, faulty, tmp_path):
    episode, (request,) = play(json.dumps(submit[1]), flags=["--diff-only"])
    assert episode.score == 1 and "tools" not in request
    status, _, errors = cli("eval", faulty[0], "--out", tmp_path / "run.jsonl", "--model", "m")
    assert status == 1 and "tools was False" in errors


def test_a_try_that_was_graded_stands_when_the_model_stops(play, own_pack):
    wrong = ("submit_code", {"code": CLAMP["broken_code"]})
    episode, _ = play([wrong], "No.", "No.", "No.", flags=["--tools"], pack=own_pack)
    assert (episode.score, episode.ending) == (0, "no_answer")
    ((reward, tokens),) = [(step.reward, step.completion_tokens) for step in episode.steps]
    assert (reward, tokens) == (0.25, 13)


def test_a_format_1_run_goes_on_without_tools(cli, faulty, submit, tmp_path):
    out, answers = tmp_path / "run.jsonl", iter([500, json.dumps(submit[1])])
    with scripted_model(lambda _: next(answers)) as model:
        command = ("eval", faulty[0], "--out", out, "--model", "m", "--base-url", model.url)
        cli(*command, "--retries", 0)
        header = json.loads(out.read_text().splitlines()[0]) | {"format": 1}
        del header["settings"]["tools"], header["settings"]["time_limit"]
        out.write_text(f"{json.dumps(header)}\n")
        assert cli(*command)[0] == 0
    assert "tools" not in model.requests[1] and read_run(out).scored[0].score == 1


@pytest.mark.slow
def test_a_kill_in_mid_episode_loses_and_doubles_nothing(cli, faulty, submit, tmp_path):
    out, hanging, killed = tmp_path / "run.jsonl", threading.Event(), threading.Event()

    def script(last):
        if last.startswith("Review"):
            return [LOOK]
        if len(model.requests) == 4:  # the second turn of the second episode
            hanging.set()
            killed.wait()
        return [submit]

    with scripted_model(script) as model:
        command = ["eval", str(faulty[0]), "--out", str(out), "--model", "m", "--samples", "3"]
        command += ["--base-url", model.url, "--concurrency", "1"]
        processes = multiprocessing.get_context("forkserver")
        processes.set_forkserver_preload(["code_review_env.evaluation.runner"])
        (process := processes.Process(target=main, args=(command,))).start()
        wait_until(hanging.is_set)
        process.kill()
        process.join()
        killed.set()
        before = out.read_text()
        assert cli(*command)[0] == 0
    assert before.count("\n") == 2 and out.read_text().startswith(before)
    episodes = [json.loads(line) for line in out.read_text().splitlines()[1:]]
    assert [(e["sample"], e["score"], len(e["steps"])) for e in episodes] == [
        (sample, 1, 2) for sample in range(3)
    ]
    assert len(model.requests) == 8
