"""`pr`, played through the real server and sandbox."""

import json
import re
import tempfile
from collections import defaultdict

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openenv.core import GenericEnvClient
from servers import serving
from shop import CALLER, DEFECTS, FEE, TAX, TOTAL, write_shop
from support import CLAMP, call, right_review, wait_until, write_jsonl

from code_review_env import CodeReviewEnv, PullRequestAction, PullRequestObservation, ServerError
from code_review_env.environments.pr.episode import PullRequestEnvironment
from code_review_env.environments.repository_tools.exploring import MOST_CHARS
from code_review_env.evaluation.episodes import classic_episodes
from code_review_env.graders import easy_grader, hard_grader, medium_grader
from code_review_env.graders.findings import Claim, grade_pull_request
from code_review_env.sandbox import SandboxError
from code_review_env.sandbox.common import layers
from code_review_env.sandbox.runners import REPOSITORY_SANDBOX
from code_review_env.tasks import open_pack

PRICES = "shop/prices.py"
APPROVE = call("submit", verdict="approve")
BOTH = FEE.witness + TAX.witness
WITH_FIXTURE = "from shop.prices import total\ndef test_it(basket):\n    assert total(basket) == 5"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return write_shop(tmp_path_factory.mktemp("packs") / "shop")


@pytest.fixture(scope="module")
def url(shop):
    with serving(packs=(str(shop),)) as server:
        yield server.url


@pytest.fixture(scope="module")
def projects():
    return [entry.task() for entry in open_pack("projects").select("pr")]


def at(line, reproducer="", path=PRICES, **more):
    return {"path": path, "line": line, "reproducer": reproducer, **more}


def changes(*findings):
    return call("submit", verdict="request_changes", findings=list(findings))


def after(env, task_id, action, **options):
    env.reset(pack="shop", task_id=task_id, **options)
    return env.step(action)


def when_faulty(statement):
    return f"import os\nfrom shop.prices import total\nif total([2, 3]) != 5:\n    {statement}"


REVIEWS = {
    "sound, approved": ("sound", APPROVE, 1),
    "sound, refused": ("sound", changes(), 0),
    "sound, refused with a finding": ("sound", changes(at(4, "assert 0")), 0),
    "findings with approve": ("sound", call("submit", verdict=" Approve", findings=[at(4)]), 1),
    "faulty, approved": ("total", APPROVE, 0),
    "approved with a proof": (
        "total",
        call("submit", verdict="approve", findings=[at(4, TOTAL.witness)]),
        0,
    ),
    "no finding": ("total", changes(), 0.5),
    "located": ("total", changes(at(4)), 0.75),
    "2 lines above": ("total", changes(at(2)), 0.75),
    "2 lines below": ("total", changes(at(6)), 0.75),
    "3 lines above": ("total", changes(at(1)), 0.5),
    "3 lines below": ("total", changes(at(7)), 0.5),
    "another file": ("total", changes(at(4, TOTAL.witness, "shop/receipt.py")), 0.5),
    "no such file": ("total", changes(at(4, TOTAL.witness, "prices")), 0.5),
    "the diff's path": ("total", changes(at(4, path=f"b/{PRICES}")), 0.75),
    "null for what is optional": ("total", changes(at(4, None, comment=None)), 0.75),
    "proved": ("total", changes(at(4, TOTAL.witness)), 1),
    "proved with a fixture": ("total", changes(at(4, WITH_FIXTURE)), 1),
    "proved by a crash": ("total", changes(at(4, when_faulty("os._exit(3)"))), 1),
    "proved in the function": ("total", changes(at(8, TOTAL.witness)), 1),
    "proved past the function": ("total", changes(at(9, TOTAL.witness)), 0.5),
    "always fails": ("total", changes(at(4, "assert 0")), 0.75),
    "always fails, in the function": ("total", changes(at(8, "assert 0")), 0.5),
    "never fails": ("total", changes(at(4, "pass")), 0.75),
    "is no Python": ("total", changes(at(4, "def (")), 0.75),
    "fails only when mended": ("total", changes(at(4, TOTAL.witness.replace("5", "3"))), 0.75),
    "one among three": ("total", changes(at(14), at(4, TOTAL.witness), at(18)), 0.75),
    "said twice": ("total", changes(*[at(4, TOTAL.witness)] * 2), 0.5 + 1 / 3),
    "the better of two": ("total", changes(at(4), at(8, TOTAL.witness)), 0.5 + 1 / 3),
    "ten findings": ("total", changes(*[at(4)] * 10), 0.5 + 0.5 / 11),
    "at a mend outside the diff": ("caller", changes(at(5, CALLER.witness, CALLER.path)), 1),
    "at the change that calls for it": ("caller", changes(at(17)), 0.75),
    "proved at that change": ("caller", changes(at(18, CALLER.witness)), 1),
    "at another change": ("caller", changes(at(4, CALLER.witness)), 0.5),
    "one of two defects": ("two", changes(at(12, FEE.witness)), 0.5 + 1 / 3),
    "one finding for two defects": ("two", changes(at(13, BOTH)), 0.5 + 1 / 3),
    "the pairing that pays most": ("two", changes(at(13), at(10)), 0.75),
    "each near the other's defect": ("two", changes(at(12, TAX.witness), at(14, FEE.witness)), 1),
    "a proof gives way": ("two", changes(at(13, BOTH), at(10, FEE.witness)), 1),
    "another defect's reproducer": ("three", changes(at(4, FEE.witness)), 0.625),
    "proved, located, misplaced": ("three", changes(at(4, TOTAL.witness), at(10), at(99)), 0.75),
    "forfeit": ("sound", call("forfeit"), 0),
}


@pytest.mark.parametrize(("task_id", "action", "reward"), REVIEWS.values(), ids=REVIEWS)
def test_the_reward(env, task_id, action, reward):
    end = after(env, task_id, action)
    assert end.done and end.reward == end.observation.episode_score == pytest.approx(reward)


def test_unproved_findings_pay_by_the_best_pairing_in_any_order(shop):
    task = open_pack(shop)["three"].task()

    def most_pairs(lines, defects):
        if not defects:
            return 0
        near = [n for n, line in enumerate(lines) if abs(line - defects[0]) <= 2]
        paired = (1 + most_pairs(lines[:n] + lines[n + 1 :], defects[1:]) for n in near)
        return max([most_pairs(lines, defects[1:]), *paired])

    @given(st.lists(st.integers(1, 18), max_size=10))
    def check(lines):
        verdict = grade_pull_request(task, "request_changes", [Claim(PRICES, n) for n in lines])
        credit = 0.5 * most_pairs(lines, [4, 12, 14])
        assert verdict.reward == pytest.approx(0.5 + credit / (3 + len(lines)))

    check()


@pytest.mark.parametrize("mode", ["step", "train"])
def test_it_pays_once_in_both_modes(env, mode):
    first = after(env, "total", call("list_files"), reward_mode=mode)
    assert (first.reward, first.done, first.observation.steps_left) == (0, False, 29)
    assert env.step(changes(at(4))).reward == 0.75
    assert (env.state().rewards, env.state().episode_score) == ([0, 0.75], 0.75)


@pytest.mark.parametrize(
    ("action", "grade"), [(APPROVE, 0.01), (changes(at(4)), 0.75), (changes(at(4, BOTH)), 0.75)]
)
def test_the_episode_graders(env, action, grade):
    graders = (easy_grader, medium_grader, hard_grader)
    after(env, "total", action)
    assert {grader(env.state().model_dump()) for grader in graders} == {grade}
    after(env, "sound", APPROVE)
    assert {grader(env.state().model_dump()) for grader in graders} == {0.99}


@pytest.mark.parametrize(
    ("last", "reward"), [(APPROVE, 1), (call("list_files"), 0), (call("submit"), 0)]
)
def test_the_thirtieth_step_is_the_last(env, last, reward):
    env.reset(pack="shop", task_id="sound")
    assert not any(env.step(call("read_file", path=PRICES)).done for _ in range(29))
    end = env.step(last)
    assert (end.done, end.reward, end.observation.steps_left) == (True, reward, 0)


def test_the_end_explains_each_finding_and_keeps_comments(env):
    review = changes(at(4, TOTAL.witness, comment="Only the last."), at(10), at(99))
    seen = after(env, "three", review).observation
    assert seen.model_dump()["review"] == {
        "defects": 3,
        "findings": 3,
        "located": 2,
        "proved": 1,
        "loose": 0,
        "disputed": 0,
    }
    for words in ("proves defect 1", "locates defect 2", "No defect", "+        result += price"):
        assert words in seen.feedback
    kept = {"path": PRICES, "line": 4, "comment": "Only the last."}
    assert env.state().history[-1]["findings"][0] == kept


@pytest.mark.parametrize("task_id", DEFECTS)
def test_the_witnesses_earn_everything(env, shop, task_id):
    assert after(env, task_id, right_review(open_pack(shop)[task_id].task())).reward == 1


@pytest.mark.parametrize(
    ("action", "result"),
    [
        (call("list_files", path="./tests/"), "tests/conftest.py\ntests/test_shop.py"),
        (call("read_file", path=PRICES, start=4, end=4), "4:         result = price"),
        (call("read_file", path=PRICES, start=2, version="BASE"), "2:     return str(amount)"),
        (
            call("read_file", path=PRICES, start=17, end=None),
            '17: def label(amount, unit):\n18:     return f"{amount} {unit}"',
        ),
        (call("read_file", path="data/windows.txt", end=99), "1: café\n2: form\ffeed"),
        (call("read_file", path="shop/__init__.py"), "shop/__init__.py is empty."),
        (call("search", pattern=r"def f\w+"), f"{PRICES}:11: def fee(amount):"),
        (call("search", pattern="def fee", version="base"), "No line matches."),
        (call("search", pattern="é$", path="data"), "data/windows.txt:1: café"),
        (call("search", pattern="[[é]", path="data"), "data/windows.txt:1: café"),
        (call("search", pattern="PNG"), "No line matches."),
        (
            call("run_python", code="from shop.prices import *\nprint(total([2, 3]))"),
            "3\n[It passed.]",
        ),
    ],
)
def test_what_a_tool_gives(env, action, result):
    assert after(env, "total", action).observation.result == result


@pytest.mark.parametrize(
    ("action", "pattern"),
    [
        (call("run_python", code="1 / 0"), r"Traceback.*ZeroDivisionError.*It failed"),
        (call("run_python", code="def ("), r"SyntaxError.*It failed"),
        (call("run_python", code="\0"), r"null bytes.*It failed"),
        (call("run_python", code="input()"), r"EOFError"),
        (call("run_python", code=WITH_FIXTURE), r"3 == 5.*It failed"),
        (call("run_python", code=TOTAL.witness, version="base"), r"NameError"),
        (call("run_tests"), r"2 passed.*It passed"),
        (call("run_tests", select="tests", version="base"), r"2 passed"),
        (call("run_tests", select="tests/test_shop.py::test_two"), r"1 passed"),
        (call("run_tests", select="tests/test_shop.py::test_none"), r"not found.*test_none"),
        (call("run_tests", select="tests::test_two"), r"^Error.*tests/test_shop.py::"),
        (call("run_tests", select="shop"), r"^Error.*Test files: tests/test_shop.py"),
        (call("run_tests", select="-k two"), r"^Error.*no file or folder"),
        (call("list_files", path="sho"), r"^Error.*no file or folder"),
        (call("list_files", version="mended"), r"^Error.*'head' or 'base'"),
        (call("list_files", folder="shop"), r"^Error.*folder.*takes: path, version"),
        (call("read_file"), r"^Error.*path.*required"),
        (call("read_file", path="prices.py"), r"^Error.*Did you mean shop/prices.py"),
        (call("read_file", path="../tasks.jsonl"), r"^Error.*no file or folder"),
        (call("read_file", path="shop"), r"^Error.*is a folder"),
        (call("read_file", path="data/logo.bin"), r"^Error.*not text"),
        (call("read_file", path=PRICES, start=0), r"^Error.*start"),
        (call("read_file", path=PRICES, start=19), r"^Error.*lines 1 to 18"),
        (call("read_file", path=PRICES, start=5, end=4), r"^Error.*after end"),
        (call("search", pattern="("), r"^Error.*no regular expression"),
        (call("search", pattern="a", path="nowhere"), r"^Error.*no file or folder"),
        (call("search", pattern=7), r"^Error.*pattern"),
        (call("run_python", code="x" * 300_000), r"^Error.*256 KiB"),
        (call("submit", verdict="reject"), r"^Error.*'approve' or 'request_changes'"),
        (changes({"path": PRICES}), r"^Error.*line.*required"),
        (changes(at(0)), r"^Error.*line"),
        (changes(*[at(4)] * 11), r"^Error.*at most 10"),
        pytest.param(
            call("search", pattern="(w+)+[xy]"), r"^Error.*Simplify", marks=pytest.mark.slow
        ),
        pytest.param(call("run_python", code="while True: pass"), r"\b5 s", marks=pytest.mark.slow),
    ],
)
def test_a_call_uses_one_step_and_says_what_happened(env, action, pattern):
    result = after(env, "total", action)
    assert re.search(pattern, result.observation.result, re.DOTALL), result.observation.result
    assert (result.reward, result.done, result.observation.steps_left) == (0, False, 29)


@pytest.mark.parametrize(
    ("action", "advice"),
    [
        (call("list_files"), "such as many, shop, tests"),
        (call("list_files", path="many"), "rest use os.listdir"),
        (call("read_file", path="data/long.txt"), "give start="),
        (call("read_file", path="data/wide.txt"), "Use run_python"),
        (call("search", pattern="row"), "narrow the pattern"),
        (call("search", pattern="www"), "Use read_file"),
        (call("run_python", code="print('x' * 20_000)"), "print less"),
        (call("run_python", code="print('x' * 400_000)"), "print less"),
    ],
)
def test_long_output_is_cut_with_advice(env, action, advice):
    result = after(env, "total", action).observation.result
    assert len(result) < MOST_CHARS + 200 and re.search(rf"\[Cut.*{advice}", result)


def test_following_the_cuts_reads_a_whole_file(env):
    env.reset(pack="shop", task_id="sound")
    lines = ["start=1.]"]
    while cut := re.search(r"start=(\d+)", lines[-1]):
        action = call("read_file", path="data/long.txt", start=int(cut[1]))
        lines[-1:] = env.step(action).observation.result.split("\n")
    assert lines == [f"{number}: row {number}" for number in range(1, 3001)]


def test_nothing_that_a_run_writes_lasts(env):
    code = "import os, tempfile\nos.chdir(tempfile.gettempdir())\nopen('note', 'x').close()"
    env.reset(pack="shop", task_id="sound")
    results = [env.step(call("run_python", code=code)).observation.result for _ in range(2)]
    assert results == ["[It passed.]"] * 2


def test_only_the_code_tells_siblings_apart(url, http):
    actions = [call("list_files"), call("run_tests"), call("search", pattern="def ")]
    actions += [call("read_file", path="x", version="mended"), changes(at(4), at(0))]
    actions += [call("run_python", code="import os\nprint(os.getcwd(), sorted(os.listdir()))")]

    def replies(task_id):
        with GenericEnvClient(base_url=url).sync() as env:
            seen = [env.reset(pack="shop", task_id=task_id, seed=1, episode_id="e").observation]
            seen += [env.step(action).observation for action in actions]
            with pytest.raises(RuntimeError) as error:
                env.step(call("witness"))
            for observation in seen:
                observation["prompt"] = observation["prompt"].replace(observation.pop("diff"), "")
            return json.dumps([seen, env.state(), str(error.value)]).replace(f'"{task_id}"', "")

    assert replies("sound") == replies("total") == replies("three")
    listed = http.get("/tasks", params={"pack": "shop"}).json()["tasks"]
    listed += http.post("/code-review-env/tasks", json={"split": "shop/pr/train"}).json()["tasks"]
    assert (
        len({str([v for k, v in row.items() if k not in ("id", "index")]) for row in listed}) == 1
    )
    refusals = [
        http.post("/grade", json={"pack": "shop", "task_id": t, "code": ""}) for t in DEFECTS
    ]
    assert len({answer.text.replace(t, "") for answer, t in zip(refusals, DEFECTS)}) == 1


@pytest.mark.parametrize("task_id", ["sound", "total"])
def test_a_broken_sandbox_is_an_error_whatever_the_label(env, task_id, monkeypatch):
    def fail():
        raise SandboxError("out of order")

    env.reset(pack="shop", task_id=task_id)
    with monkeypatch.context() as patch, pytest.raises(ServerError, match="out of order"):
        patch.setattr(REPOSITORY_SANDBOX, "self_test", fail)
        env.step(changes(at(4, TOTAL.witness)))
    assert env.state().step_count == 0 and env.step(APPROVE).done


def test_over_http(http):
    seen = http.post("/reset", json={"pack": "shop", "task_id": "total"}).json()["observation"]
    assert (seen["title"], seen["steps_left"]) == ("Add prices", 30)
    assert seen["files"] == [PRICES, "shop/receipt.py"] and seen["diff"] in seen["prompt"]
    assert http.post("/step", json={"action": call("grep")}).status_code == 422
    step = http.post("/step", json={"action": call("run_tests")}).json()
    assert "2 passed" in step["observation"]["result"]
    end = http.post("/step", json={"action": changes(at(4, TOTAL.witness))}).json()
    assert (end["reward"], end["done"], http.get("/state").json()["rewards"]) == (1, True, [0, 1])


def test_the_typed_client(env):
    result = after(env, "sound", PullRequestAction(tool="submit", arguments={"verdict": "approve"}))
    assert isinstance(result.observation, PullRequestObservation) and result.reward == 1


@pytest.mark.parametrize(
    ("said", "task_id", "reward"),
    [
        ('Fine.\n```json\n{"Verdict": "APPROVE", "findings": "none"}\n```', "sound", 1),
        (json.dumps({"verdict": "Request changes", "findings": [at(4, risk=1)]}), "total", 0.75),
        ("I can't tell.", "sound", 0),
    ],
)
def test_a_models_answer_is_read(env, said, task_id, reward):
    end = after(env, task_id, PullRequestEnvironment.read_action(said)[0])
    assert (end.done, end.reward) == (True, reward)


@pytest.mark.slow
def test_another_replica_takes_over_with_the_same_output(shop):
    code = "import shop, tempfile\nprint(shop, object(), set('abcdef'), tempfile.gettempdir())\n1/0"
    actions = [call("run_python", code=code), call("run_python", code=WITH_FIXTURE)]
    actions += [call("run_tests"), call("search", pattern="amount")]
    with serving(packs=(str(shop),)) as first:
        env = CodeReviewEnv(base_url=first.url).sync().connect()
        env.reset(pack="shop", task_id="total")
        results, before = [env.step(a).observation.result for a in actions], env.state()
    REPOSITORY_SANDBOX.close()  # so that the next has other folders and another fork server
    with serving(port=first.port, packs=(str(shop),)), env:
        assert env.state() == before
        assert [env.step(action).observation.result for action in actions] == results
        assert env.step(changes(at(4, TOTAL.witness))).reward == 1


def test_the_server_warms_the_sandbox_unasked(monkeypatch):
    monkeypatch.setattr(REPOSITORY_SANDBOX, "proved", False)
    with serving():
        assert wait_until(lambda: REPOSITORY_SANDBOX.proved)


@pytest.mark.parametrize("cause", ["Landlock", "writable temporary folder"])
def test_a_machine_that_cannot_run_it_serves_the_rest(cause, monkeypatch, tmp_path):
    monkeypatch.setattr(REPOSITORY_SANDBOX, "proved", False)
    if cause == "Landlock":
        monkeypatch.setattr(layers, "available_layers", frozenset)
    else:
        monkeypatch.setattr(REPOSITORY_SANDBOX, "_root", None)
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with serving() as server, CodeReviewEnv(base_url=server.url).sync() as env:
        env.reset(task_id="easy_002")
        with pytest.raises(ServerError, match=cause):
            env.reset(env="pr")
        assert env.step({"fixed_code": "find_max = max"}).reward > 0
        assert cause in httpx.post(f"{server.url}/reset", json={"env": "pr"}).json()["detail"]
        assert httpx.get(f"{server.url}/health").status_code == 200


def test_the_page_opens_where_pr_is_the_default():
    with serving(default="pr") as server, httpx.Client(base_url=server.url, timeout=60) as http:
        assert http.get("/web/").status_code == 200
        assert http.post("/reset").json()["observation"]["env"] == "pr"


def test_demo_plays_one_and_the_baseline_none(cli):
    status, out, _ = cli("demo", "--env", "pr")
    assert status == 0 and re.findall(r"action=(\w+)", out) == ["run_tests", "submit"]
    assert not any(name in open_pack("projects") for name in classic_episodes())


def test_a_users_pack_named_projects_wins(tmp_path, monkeypatch):
    (tmp_path / "projects").mkdir()
    write_jsonl(tmp_path / "projects" / "tasks.jsonl", [CLAMP])
    monkeypatch.chdir(tmp_path)
    with serving(packs=("projects",)) as server, CodeReviewEnv(base_url=server.url).sync() as env:
        assert env.reset(pack="projects").observation.task_id == "clamp"


def test_projects_is_large_and_its_siblings_are_alike(projects):
    assert len(projects) >= 250 and len({task.repo for task in projects}) >= 6
    commits = defaultdict(list)
    for task in projects:
        commits[task.repo, task.commit].append(task)

    def shared(task):
        head = task.tree("head")
        tests = tuple(head.ids.get(path) for path in task.read_setup().test_files)
        return task.title, task.description, task.difficulty, task.split, task.base, tests

    for siblings in commits.values():
        assert len(set(map(shared, siblings))) == 1
        assert len({task.diff for task in siblings}) == len(siblings)
        # A real defect has a sound sibling only where its fix applies to that commit.
        is_real = any(defect.is_real for task in siblings for defect in task.defects)
        assert sum(not task.defects for task in siblings) in {1, not is_real}


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["regression", "injected", "omitted"])
def test_the_oracle_proves_each_origin_though_ci_is_green(env, projects, origin):
    tasks = [task for task in projects if origin in {defect.origin for defect in task.defects}]
    task = max(tasks, key=lambda task: len(task.defects))
    env.reset(task_id=task.id)
    assert env.step(call("run_tests")).observation.result.endswith("[It passed.]")
    assert env.step(right_review(task)).reward == 1
