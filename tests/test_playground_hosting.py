"""The playground as a host sees it: what it serves, what it refuses, and where it runs."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from servers import free_port, server_process, serving
from support import classic, one_task_pack, wait_until
from visitors import Visitor, chromium, firefox, program

from code_review_env.registry import ENVS
from code_review_env.server import GRADIO_FOLDER
from code_review_env.server.web.listings import change_lines, diff_lines
from code_review_env.tasks import open_pack

pytestmark = pytest.mark.slow

# Leaves a process unable to write anywhere, where the kernel has Landlock.
READ_ONLY = """
import contextlib, landlock, runpy
with contextlib.suppress(landlock.SyscallError):
    rules = landlock.Ruleset()
    rules.allow("/", rules=landlock.FSAccess.READ_FILE | landlock.FSAccess.READ_DIR
        | landlock.FSAccess.EXECUTE)
    rules.allow("/dev")
    rules.apply()
"""
READ_ONLY_SERVER = READ_ONLY + 'runpy.run_module("server.app", run_name="__main__")'
NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  log_format upstream '$uri $upstream_addr'; access_log replicas.log upstream;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path a; uwsgi_temp_path b;
  scgi_temp_path c;
  upstream replicas {{ {servers} }}
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate proxy.pem; ssl_certificate_key proxy.pem;
    location /behind/ {{ proxy_pass http://replicas/; proxy_redirect off; }}
  }}
}}"""


@contextmanager
def nginx(folder, *replicas):
    """Takes them in turn, over TLS, under /behind. It tells them nothing of that."""
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy"
    pem = folder / "proxy.pem"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    servers = "".join(f"server {urlsplit(url).netloc};" for url in replicas)
    (folder / "nginx.conf").write_text(NGINX.format(servers=servers, port=(port := free_port())))
    with subprocess.Popen(
        [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    ) as proxy:
        try:
            wait_until((folder / "nginx.pid").exists)
            yield f"https://127.0.0.1:{port}/behind"
        finally:
            proxy.terminate()


def test_gradio_makes_nothing_that_is_not_shipped(http):
    # OpenEnv imports it. What it made while it could write would hide a failure where it can't.
    found = {str(path.relative_to(GRADIO_FOLDER)) for path in GRADIO_FOLDER.rglob("*")}
    assert found == {"vibe_edit_history", "vibe_edit_history/why.txt"}


def test_a_command_works_where_nothing_can_be_written(monkeypatch):
    monkeypatch.delenv("GRADIO_TEMP_DIR", raising=False)
    script = READ_ONLY + "from code_review_env.cli import main; main(['demo'])"
    assert "easy" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_a_read_only_space_and_another_replica_behind_nginx(url, tmp_path, monkeypatch):
    monkeypatch.delenv("GRADIO_TEMP_DIR", raising=False)
    space = {"ENABLE_WEB_INTERFACE": "true", "SYSTEM": "spaces", "SPACE_ID": "someone/review"}
    with (
        chromium() as browser,
        server_process("-c", READ_ONLY_SERVER, **space) as server,
        nginx(tmp_path, server.url, url) as behind,
    ):
        # With nowhere to write it can't run a repository, so it opens on the next tab.
        Visitor(browser, server.url).sees("[aria-current=page]", "Review")
        for path in ("/", "/web"):
            visitor = Visitor(browser, f"{behind}{path}?task=easy_001", ignore_https_errors=True)
            visitor.submits("first = 1")
            visitor.submits("second = 2")
            visitor.submits(classic("easy_001").solution)
            assert visitor.sees(".ending .figure") == "1.00"
            assert visitor.find(".pips :is(.good, .bad)").count() == 3
            assert f'base_url="{behind}"' in visitor.snippet("python")
            assert f"{behind}/" in visitor.snippet("bash")
            assert visitor.mishaps == []


@pytest.mark.parametrize("launched", [chromium, firefox])
def test_a_review_behind_nginx_with_two_replicas(launched, url, tmp_path):
    task = one_task_pack(tmp_path / "one")[1]
    with launched() as browser, serving() as other, nginx(tmp_path, url, other.url) as behind:
        visitor = Visitor(browser, f"{behind}/?task={task.id}", ignore_https_errors=True)
        visitor.proves(task.defects[0])
        visitor.page.reload()
        visitor.presses("Request changes")
        assert visitor.sees(".outcome .figure") == "1.00"
        visitor.opens("Fix")
        visitor.types("def f():")
        visitor.page.keyboard.press("Enter")
        assert visitor.code == "def f():\n    " and visitor.mishaps == []
    asked = (tmp_path / "replicas.log").read_text()
    assert len(set(re.findall(r"/web/(?:play|aside|open) (\S+)", asked))) == 2


def test_the_reference_works_offline_under_a_prefix_and_takes_the_token(tmp_path):
    with (
        chromium() as browser,
        serving(token="sesame") as server,
        nginx(tmp_path, server.url) as behind,
    ):
        visitor = Visitor(browser, f"{behind}/docs", ".opblock", ignore_https_errors=True)
        visitor.find(".btn.authorize").click()
        visitor.find(".modal-ux input").fill("sesame")
        visitor.presses("Apply credentials")
        visitor.find(".btn-done").click()
        for route, shown in [("reset", "steps_left"), ("step", "judgement")]:
            block = visitor.find(".opblock").filter(
                has=visitor.page.locator(f"[data-path='/{route}']")
            )
            block.locator(".opblock-summary-control").click()
            examples = block.locator(".examples-select select").first
            examples.select_option("pr")
            assert examples.locator("option").all_text_contents()[-len(ENVS) :] == list(ENVS)
            block.locator(".execute").click()
            block.locator(".live-responses-table", has_text=shown).wait_for()
        assert visitor.mishaps == []
        Visitor(browser, f"{behind}/redoc", "h2", ignore_https_errors=True).sees("h2", "Episodes")


@pytest.mark.parametrize("name", ENVS)
def test_the_references_example_of_each_action_is_one(http, name):
    step = http.get("/openapi.json").json()["paths"]["/step"]["post"]
    example = step["requestBody"]["content"]["application/json"]["examples"][name]["value"]
    http.post("/reset", json={"env": name})
    assert http.post("/step", json=example).is_success


def test_the_reference_has_each_tools_arguments(http):
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    assert "reproducer" in schemas["Tool_submit"]["properties"]["findings"]["items"]["properties"]
    assert "Submit your edits" in schemas["Tool_submit_of_repair"]["description"]


@pytest.mark.parametrize(
    "route",
    [
        "web/static/../../../../../../../../../..{pack}",
        "web/static/%2e%2e%2froutes.py",
        "web/static/{pack}",
        "web/routes.py",
        "docs-assets/../__init__.py",
    ],
)
def test_no_route_serves_another_file(url, own_pack, route):
    connection = HTTPConnection(urlsplit(url).netloc)  # sends a path as it is given
    connection.request("GET", f"/{route.format(pack=own_pack)}")
    answer = connection.getresponse()
    assert (answer.status, json.load(answer)) == (404, {"detail": "Not Found"})


def test_the_pages_routes_refuse_what_the_page_would_not_send(http):
    ticket = http.post("/web/open", json={"page_url": "", "query": "env=pr"}).json()["ticket"]
    visit = {"page_url": "", "visitor": "v" * 16, "ticket": ticket}
    refused = [
        ("play", visit | {"ticket": ticket | {"pack_digest": "other"}}),
        ("play", visit | {"ticket": ticket | {"arguments": {"pack": "/etc"}}}),
        ("play", visit | {"button": "approve", "draft": {"findings": 1}}),
        ("aside", {"ticket": ticket, "name": "outcome", "asked": {}}),
        ("aside", {"ticket": ticket, "name": "browser", "asked": {"path": "../tasks.jsonl"}}),
        ("open", {"page_url": "", "query": "like=nothing"}),
    ]
    statuses = [http.post(f"/web/{route}", json=body).status_code for route, body in refused]
    assert statuses == [409, 404, 422, 404, 404, 404]
    turn = {"action": {"tool": "list_files"}, "by_agent": False}
    assert http.post("/web/play", json=visit | {"ticket": ticket | {"turns": [turn]}}).is_success


def test_refusals_are_in_a_visitors_words(http):
    # Its tree is too large for one search to show.
    newest = max(open_pack("projects").select("pr"), key=lambda entry: entry.task().number)

    def opened(query):
        return http.post("/web/open", json={"page_url": "", "query": query})

    def played(env, button, **draft):
        visit = {
            "page_url": "",
            "visitor": "w" * 16,
            "ticket": opened(f"env={env}").json()["ticket"],
        }
        return http.post("/web/play", json=visit | {"button": button, "draft": draft})

    def aside(name, **asked):
        ticket = opened(f"env=pr&task={newest.id}").json()["ticket"]
        return http.post("/web/aside", json={"ticket": ticket, "name": name, "asked": asked})

    long, finding = "#" * 300_000, {"path": "a.py", "line": 7}
    refusals = {
        "The code is over the limit of 256 KiB.": [
            played("fix", "run", code=long),
            played("refactor", "run", code=long),
            aside("runs", code=long),
        ],
        "The comment is too long. It may have 32,000 characters.": [
            played("review", "approve", comment=long)
        ],
        "The review may have at most 10 findings.": [
            played("pr", "approve", findings=[finding] * 11)
        ],
        "The reproducer on line 7 of a.py is over the limit of 256 KiB.": [
            played("pr", "request_changes", findings=[finding | {"reproducer": long}])
        ],
        "The search is too long. It may have 1,000 characters.": [aside("matches", pattern=long)],
        "The seed must be a whole number.": [opened("seed=x")],
        "The seed must be 0 or more.": [opened("seed=-1")],
        "The link is too long. It may have 4,000 characters.": [opened("x" * 5000)],
        "The difficulty must be 'easy', 'medium', 'hard' or 'all'.": [
            opened("difficulty=x"),
            http.get("/web/list?difficulty=x"),
        ],
        "The server can't read what the page sent. Reload the page: your work is kept.": [
            http.post("/web/play", json={}),
            played("pr", "approve", findings=[1]),
        ],
    }
    for words, answers in refusals.items():
        assert {(a.status_code, a.json()["detail"]) for a in answers} == {(422, words)}
    assert opened("task=nothing").json()["detail"].startswith("Unknown task in pack")
    assert (
        "Narrow the search" in (many := aside("matches", pattern=".").text) and "Cut." not in many
    )


def test_the_page_names_no_other_host(http):
    for path in ("/web", "/web/"):
        page = http.get(path)
        assert page.status_code == 200
        assert "default-src 'self'" in page.headers["content-security-policy"]
        assert '="http' not in page.text


def test_a_diff_is_numbered_by_its_hunks():
    diff = (
        "--- a/a.py\n+++ b/a.py\n@@ -7,3 +9,2 @@\n x\n\n--- y\n\\ No newline at end of file\n"
        "@@ -20,0 +21 @@\n+++ z\n--- a/gone.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-w\n"
    )
    lines = [(line.kind, line.old, line.new, line.html.striptags()) for line in diff_lines(diff)]
    assert lines == [
        ("file", None, None, "a.py"),
        ("same", 7, 9, "x"),
        ("same", 8, 10, ""),
        ("removed", 9, None, "-- y"),
        ("gap", None, None, "⋯"),
        ("added", None, 21, "++ z"),
        ("file", None, None, "gone.py"),
        ("removed", 1, None, "w"),
    ]
    assert change_lines("a\nb\n", "a\r\nb") == []
