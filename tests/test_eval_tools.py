"""`eval` with an endpoint's native tool calls."""

import json
import multiprocessing
import re
import threading

import pytest
from servers import calling, scripted_model
from support import CLAMP, one_task_pack, right_review, wait_until

from code_review_env.cli import main
from code_review_env.environments.pr.tools import TOOLS
from code_review_env.evaluation.runs import read_run
from code_review_env.training.pack import TrainingPack

LOOK = ("list_files", {})
IN_PASSING = 'I could send {"verdict": "approve"}, but'
OLLAMA = f"error parsing tool call: raw='{IN_PASSING}', err=invalid character 'I'"
LLAMA_CPP = f"Failed to parse input at pos 12: {IN_PASSING}"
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
        ((500, {"error": {"message": OLLAMA}}), "malformed_arguments"),
        ((500, {"error": OLLAMA}), "malformed_arguments"),
        ((500, {"error": {"code": 500, "message": LLAMA_CPP}}), "malformed_arguments"),
    ],
)
def test_a_broken_turn_is_no_answer(play, submit, turn, slip):
    episode, _ = play(turn, [submit], flags=["--retries", 3])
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
    prompt = request["messages"][0]["content"]
    assert prompt == episode.steps[0].prompt and faulty[1].diff in prompt
    assert not re.search("tool|submit|run_python", prompt.rpartition("```")[2])
    assert TrainingPack(faulty[0]).rows(split=None, conversational=False)[0]["prompt"] == prompt
    assert "30 calls" in str(TrainingPack(faulty[0]).rows(split=None, multi_turn=True))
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


def looking(prompt_tokens=100, completion_tokens=10, cached=0, **fields):
    turn = calling([LOOK])
    turn["choices"][0]["message"] |= fields
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return turn | {"usage": usage | {"prompt_tokens_details": {"cached_tokens": cached}}}


@pytest.mark.parametrize(
    "fields", [{"reasoning": "Hm."}, {"reasoning_content": ""}, {"reasoning_details": [{"a": 1}]}]
)
def test_reasoning_is_sent_back_as_it_came(play, submit, fields):
    said = play(looking(**fields), [submit])[1][1]["messages"][1]
    assert {name: value for name, value in said.items() if "reasoning" in name} == fields


@pytest.mark.parametrize(
    "turn",
    [
        {"choices": [{"finish_reason": "function_call_filter: MALFORMED_FUNCTION_CALL"}]},
        {"choices": [{"finish_reason": "MALFORMED_FUNCTION_CALL", "message": {"content": None}}]},
        (500, {"error": {"message": "XML syntax error on line 8: unexpected EOF"}}),
    ],
)
def test_a_call_that_the_endpoint_cannot_parse_is_the_models(play, turn):
    episode, _ = play(turn, turn, turn)
    assert (episode.score, slips(episode)) == (0, ["malformed_arguments"] * 3)


def test_without_tools_a_failure_to_parse_is_the_endpoints(play):
    assert play((500, {"error": {"message": LLAMA_CPP}}), flags=["--diff-only"])[0].score is None


def test_calls_in_the_old_style_or_encoded_twice_are_read(play, submit, cli, tmp_path):
    old = looking(tool_calls=None, function_call={"name": "list_files", "arguments": "{}"})
    twice = "run_python", json.dumps(json.dumps({"code": "print(6 * 7)"}))
    quoted = submit[1] | {"findings": json.dumps(submit[1]["findings"])}
    episode, requests = play(old, [twice], [("submit", quoted)])
    assert (episode.score, len(episode.steps), slips(episode)) == (1, 3, [])
    *_, said, answer = requests[2]["messages"]
    assert json.loads(said["tool_calls"][0]["function"]["arguments"]) == {"code": "print(6 * 7)"}
    assert answer["content"].startswith("42")
    assert cli("report", tmp_path / "run.jsonl", "--html", tmp_path / "page.html")[0] == 0
    assert "<summary>Reproducer" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("counts", [(3000, 4000, 2900), (4000, 300)])
def test_an_endpoint_that_drops_messages_is_named_and_unscored(play, counts):
    episode, _ = play(*map(looking, counts))
    assert episode.score is None and "dropped part of the conversation" in episode.error


@pytest.mark.parametrize(
    "turns",
    [
        [looking(3000, 900, reasoning="Hm."), looking(4000), looking(3200)],
        [looking(3000, 900, content="<think>Hm.</think>"), looking(4000), looking(3200)],
        [looking(3000), looking(0), looking(200, cached=3000)],
    ],
)
def test_counts_may_fall_for_thinking_or_a_cache(play, turns):
    last = calling([("submit", {"verdict": "approve"})]) | {"usage": None}
    assert play(*turns, last)[0].ending == "finished"


def test_a_review_gets_room_and_gives_it_up_to_a_small_window(play, submit):
    refusal = "'max_tokens' is too large: 4096. This model's maximum context length is 8192 tokens"
    episode, requests = play((400, {"error": {"message": refusal}}), [LOOK], [submit])
    assert episode.score == 1 and [r["max_tokens"] for r in requests] == [4096, 2048, 4096]


def test_a_run_begun_under_the_lower_default_goes_on(play, submit):
    play(500, flags=["--max-tokens", 1024])
    assert play([submit])[1][-1]["max_tokens"] == 1024


@pytest.mark.parametrize(("flags", "limit"), [((), 25_000), (("--max-tokens", 4096), 4096)])
def test_only_a_default_limit_grows_for_hidden_reasoning(play, submit, flags, limit):
    refusal = 400, {"error": {"message": "Unsupported parameter: 'max_tokens'"}}
    assert play(refusal, [submit], flags=flags)[1][-1]["max_completion_tokens"] == limit
