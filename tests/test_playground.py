"""The playground, played in real Chromium."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from servers import serving
from support import CLAMP, classic, stage, write_jsonl

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=window.ran=1><script>window.ran=1</script>${window.ran=1}{{7*7}}"
AWKWARD = f"{MARKUP} 'a' \"b\" ''' \\ $(echo c) `echo d` é\u2028\nEND\nlast"
MARKED_DIFF = {
    "id": "<b>diff</b>",
    "env": "review",
    "difficulty": "hard",
    "description": MARKUP,
    "files": [{"path": "<img src=x>.py", "before": "a = 1\n", "after": f"a = '{MARKUP}'\n"}],
    "label": "safe",
    "explanation": f"Explained: {MARKUP}",
}


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packs")
    many = [{**CLAMP, "id": f"t{n:05}", "split": ("train", "test")[n % 2]} for n in range(10_000)]
    own = write_jsonl(folder / "own.jsonl", [CLAMP, MARKED_DIFF])
    with serving(packs=(str(own), str(write_jsonl(folder / "many.jsonl", many)))) as running:
        yield running


@pytest.fixture
def url(server):
    return server.url


def run_snippets(visitor, capsys, **variables):
    """What the Python snippet prints, and what the curl one does."""
    capsys.readouterr()
    with ThreadPoolExecutor(1) as thread:  # away from Playwright's event loop
        thread.submit(exec, visitor.snippet("python"), {}).result()
    shell = ["sh", "-e", "-c", visitor.snippet("bash")]
    by_curl = subprocess.check_output(shell, text=True, env={**os.environ, **variables})
    return capsys.readouterr().out, by_curl


def test_a_review_episode_is_played_to_its_end(visit, capsys):
    visitor = visit("/")
    visitor.opens("Review")
    for number in range(1, 6):
        visitor.sees(".status", f"Diff {number} of 5")
        task = classic(visitor.sees(".id"))
        assert task.explanation[:40] not in visitor.everything_received()
        if task.id == "e4":
            visitor.sees(".badge.hint", "sql_concat")
            visitor.judges("Approve")
            assert "0.10" in visitor.sees(".ladder [aria-current=true]", "Bug approved")
        elif task.label == "bug":
            visitor.judges("Flag a bug", task.severity, task.explanation)
        else:
            visitor.judges("Approve" if task.label == "safe" else "Ignore")
        visitor.sees(".explanation", task.explanation.replace("`", ""))
        if number < 5:
            visitor.presses("Next diff")

    assert visitor.sees(".ending .figure") == "0.61"
    assert visitor.find(".sums td").all_inner_texts()[1:] == [
        "0.74",
        "-0.18",
        "+0.03",
        "+0.02",
        "0.61",
    ]
    by_python, by_curl = run_snippets(visitor, capsys)
    assert by_python.endswith("score: 0.61\n")
    assert '"episode_score":0.61' in by_curl

    visitor.presses("Play another")
    visitor.sees(".status", "Diff 1 of 5")


def test_a_fix_episode_is_played_to_its_end_and_shows_nothing_hidden(visit, capsys):
    visitor = visit("/web?pack=own&task=clamp")
    assert visitor.code == CLAMP["broken_code"]
    visitor.submits("def clamp(x, low, high):\n    return min(x, high)\n")
    visitor.sees(".status", "4 tries left")
    failed = visitor.find(".tests tr").filter(has=visitor.page.get_by_label("failed"))
    assert failed.first.inner_text().split()[-4:] == ["expected", "0", "actual", "-1"]
    assert "1 of 2 hidden tests passed" in failed.last.inner_text()
    visitor.sees(".change .removed", "return max(x, low)")
    visitor.sees(".change .added", "return min(x, high)")
    received = visitor.everything_received()
    assert "clamp(5, 0, 3)" in received
    assert not any(secret in received for secret in ("98765", "31337", "ValueError", "min(max("))

    visitor.submits(CLAMP["solution"])
    assert visitor.sees(".ending .figure") == "1.00"
    by_python, by_curl = run_snippets(visitor, capsys)
    assert by_python.startswith("0.5 2 of 4") and by_python.endswith("score: 1.0\n")
    assert '"episode_score":1.0' in by_curl


def test_a_refactor_episode_is_played_to_its_end(visit, capsys):
    visitor = visit("/web/")
    visitor.opens("Refactor")
    visitor.sees(".findings tr", "E302")
    visitor.submits(f"import os\n\n\n{stage('easy').solution}")
    assert "line 1" in visitor.sees(".findings tr", "F401")
    assert visitor.find(".halves b").all_inner_texts() == ["1.00", "0.60"]

    visitor.presses("rule-based agent")
    visitor.sees(".outcome", "The easy stage is cleared")
    visitor.sees(".backdrop", "shell=True")
    visitor.submits(stage("medium").solution)
    visitor.sees(".backdrop", "order_status")
    visitor.submits(stage("hard").solution)
    assert visitor.sees(".ending .figure") == "1.00"
    by_python, by_curl = run_snippets(visitor, capsys)
    assert by_python.startswith("0.8 ") and by_python.endswith("score: 1.0\n")
    assert '"episode_score":1.0' in by_curl


def test_a_link_opens_the_same_episode_but_each_visitor_has_their_own(visit):
    ann = visit("/web/?env=review&difficulty=hard")
    link = ann.sees(".share pre")
    assert ann.page.url == link
    bob = visit(link[link.index("/web") :])
    assert (bob.sees(".id"), bob.sees(".origin")) == (ann.sees(".id"), ann.sees(".origin"))

    ann.judges("Flag a bug", comment="only Ann wrote this")
    ann.presses("Next diff")
    bob.judges("Ignore")
    ann.judges("Approve")
    ann.sees(".status", "Diff 2 of 5")
    bob.sees(".status", "Diff 1 of 5")
    assert "only Ann" in ann.snippet("python") and "ignore" not in ann.snippet("python")
    assert "only Ann" not in bob.everything_received()


def test_markup_shows_as_text_and_stays_data_in_the_snippets(visit, server, capsys, monkeypatch):
    visitor = visit("/web/?pack=own&task=<b>diff</b>")
    assert visitor.sees(".description") == MARKUP
    assert visitor.sees(".added .source") == f"a = '{MARKUP}'"
    visitor.judges("Flag a bug", comment=AWKWARD)
    assert visitor.sees(".answer q") == AWKWARD
    visitor.sees(".explanation", f"Explained: {MARKUP}")

    comments, step = [], server.service.step

    def recording_step(session, action):
        comments.append(action.get("comment"))
        return step(session, action)

    monkeypatch.setattr(server.service, "step", recording_step)
    run_snippets(visitor, capsys)
    assert comments == [AWKWARD, AWKWARD]

    visitor.opens("Fix")
    visitor.submits(f"raise ValueError('{MARKUP}')")
    visitor.sees(".summary", f"ValueError: {MARKUP}")
    visitor.sees(".change .added", MARKUP)
    visitor.opens("Tasks")
    visitor.chooses("pack", "own")
    assert "<b>diff</b>" in visitor.sees(".entry", MARKUP)
    assert visitor.page.locator("main :is(img, script)").count() == 0
    assert visitor.page.evaluate("window.ran") is None


def test_ten_thousand_tasks_are_browsed_filtered_and_played(visit):
    visitor = visit("/web/?task=<i>nothing")
    assert "<i>nothing" in visitor.sees(".notice", "That link doesn't work")
    visitor.opens("Tasks")
    visitor.chooses("pack", "many")
    visitor.sees(".catalog", "10,000 results")
    visitor.chooses("split", "train")
    visitor.sees(".catalog", "5,000 results")
    visitor.presses("Next")
    visitor.sees(".entry >> nth=0", "t00040")
    search = visitor.field("Search")
    search.fill("98765")  # in a hidden case
    visitor.sees(".catalog", "No task matches")
    search.fill("BOUNDS t09998")
    visitor.sees(".catalog h3", "1 result")
    visitor.find(".entry").click()
    visitor.sees("#fix .id", "t09998")
    visitor.page.wait_for_url(re.compile(r"/web/\?env=fix&pack=many&task=t09998&seed=\d+$"))
    visitor.sees(".brief:focus")


def test_errors_are_plain_messages_and_expiry_goes_unnoticed(visit, capsys):
    with serving(max_sessions=1, token="sesame") as small:
        password = {"username": "", "password": "sesame"}
        visitor = visit("/web?task=easy_002", small.url, http_credentials=password)
        visitor.submits("first = 1")
        visitor.submits(f"# {'x' * 300_000}\nkept = 1")
        assert visitor.sees(".notice p") == "The code is over the limit of 256 KiB."
        visitor.sees(".status", "4 tries left")
        assert visitor.code.endswith("kept = 1")

        visitor.opens("Review")
        visitor.judges("Approve", comment="kept")
        visitor.sees(".notice", "The server is full")
        assert visitor.field("Comment").input_value() == "kept"
        (session,) = small.service.sessions
        session.last_used -= small.service.settings.idle_seconds
        visitor.opens("Fix")
        visitor.submits("second = 2")
        visitor.sees(".status", "3 tries left")
        assert session not in small.service.sessions

        assert "sesame" not in visitor.everything_received()
        small.service.settings = small.service.settings.model_copy(update={"max_sessions": 9})
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CODE_REVIEW_ENV_TOKEN", "sesame")
            assert all("Repair this Python" in output for output in run_snippets(visitor, capsys))


def test_a_lost_connection_keeps_the_code_and_the_next_press_works(visit):
    visitor = visit("/web/?task=easy_002")
    visitor.types("kept = 1")
    visitor.page.context.set_offline(True)
    visitor.presses("Run the tests")
    visitor.sees(".notice", "The server can't be reached")
    visitor.page.context.set_offline(False)
    visitor.presses("Run the tests")
    visitor.sees(".change .added", "kept = 1")


def test_it_works_by_keyboard_on_a_narrow_screen(visit):
    visitor = visit("/web/?task=e4", viewport={"width": 360, "height": 740})
    keyboard = visitor.page.keyboard
    visitor.tabs_to("medium")
    keyboard.press("ArrowLeft")
    visitor.tabs_to("Comment")
    keyboard.type("SQL injection")
    visitor.tabs_to("Flag a bug")
    keyboard.press("Enter")
    visitor.sees(".outcome", "with the right severity and a comment that names it")
    visitor.settles()
    visitor.tabs_to("Play another")
    keyboard.press("Enter")
    visitor.sees(".brief:focus")

    visitor.tabs_to("Fix")
    keyboard.press("Enter")
    visitor.sees("#fix .brief:focus")
    visitor.tabs_to("Your code")
    keyboard.press("Control+Home")
    keyboard.type("#")
    keyboard.press("Control+Enter")
    visitor.sees(".change .added", "#def ")
    keyboard.press("Escape")
    visitor.tabs_to("Run the tests")
    assert visitor.page.evaluate("document.documentElement.scrollWidth") == 360
