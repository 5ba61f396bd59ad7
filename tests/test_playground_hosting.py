"""The playground as a host sees it: what it serves, what it refuses, and where it runs."""

import json
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import httpx
import pytest
from servers import server_process
from visitors import Visitor, chromium

from code_review_env.server import GRADIO_FOLDER
from code_review_env.server.web.listings import change_lines, diff_lines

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


@contextmanager
def tls_proxy(upstream, folder):
    """Serves it under /behind, and tells it nothing of the scheme, the host or that path."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/behind/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            headers = {"Host": "internal:7860", "Content-Type": "application/json"}
            path = self.path.removeprefix("/behind")
            answer = client.request(self.command, path, content=body, headers=headers)
            self.send_response(answer.status_code)
            for name in {"content-type", "location", "content-security-policy"} & {*answer.headers}:
                self.send_header(name, answer.headers[name])
            self.send_header("Content-Length", str(len(answer.content)))
            self.end_headers()
            self.wfile.write(answer.content)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    class Proxy(ThreadingHTTPServer):
        request_queue_size = 128

    pem = folder / "proxy.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with (
        httpx.Client(base_url=upstream, timeout=60) as client,
        Proxy(("127.0.0.1", 0), Handler) as proxy,
    ):
        proxy.socket = context.wrap_socket(proxy.socket, True, do_handshake_on_connect=False)
        proxy.handle_error = lambda *_: None  # Chromium hangs up once on an unknown certificate
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"https://127.0.0.1:{proxy.server_port}/behind"
        finally:
            proxy.shutdown()


def test_gradio_makes_nothing_that_is_not_shipped(http):
    # What it made while it could write would hide a failure where it can't.
    assert http.get("/web/").status_code == 200
    found = {str(path.relative_to(GRADIO_FOLDER)) for path in GRADIO_FOLDER.rglob("*")}
    assert found == {"vibe_edit_history", "vibe_edit_history/why.txt"}


def test_a_command_works_where_nothing_can_be_written(monkeypatch):
    monkeypatch.delenv("GRADIO_TEMP_DIR", raising=False)
    script = READ_ONLY + "from code_review_env.cli import main; main(['demo'])"
    assert "easy" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_it_works_on_a_read_only_space_behind_a_tls_proxy(tmp_path, monkeypatch):
    monkeypatch.delenv("GRADIO_TEMP_DIR", raising=False)
    space = {"ENABLE_WEB_INTERFACE": "true", "SYSTEM": "spaces", "SPACE_ID": "someone/review"}
    with (
        chromium() as browser,
        server_process("-c", READ_ONLY_SERVER, **space) as server,
        tls_proxy(server.url, tmp_path) as url,
    ):
        for path in ("/", "/web"):
            visitor = Visitor(browser, f"{url}{path}?task=easy_001", ignore_https_errors=True)
            visitor.presses("rule-based agent")
            assert visitor.sees(".ending .figure") == "1.00"
            assert f'base_url="{url}"' in visitor.snippet("python")
            assert f"{url}/" in visitor.snippet("bash")
            assert visitor.mishaps == []


@pytest.mark.parametrize(
    "route",
    [
        "gradio_api/file={pack}",
        "gradio_api/file=tasks/packs/classic/fix.yaml",
        "gradio_api/file/tasks/packs/classic/fix.yaml",
        "gradio_api/proxy={url}/health",
        "gradio_api/file={url}/health",
        "gradio_api/deep_link?session_hash=a",
        "assets/../../../../../../../../../..{pack}",
        "static/fonts/%2e%2e/%2e%2e/index.html",
        "assets/{pack}",
        "config",
        "monitoring",
        "page.py",
    ],
)
def test_no_route_serves_a_file_or_fetches_a_url(url, own_pack, route):
    connection = HTTPConnection(urlsplit(url).netloc)  # sends a path as it is given
    connection.request("GET", f"/web/{route.format(pack=own_pack, url=url)}")
    answer = connection.getresponse()
    assert (answer.status, json.load(answer)) == (404, {"detail": "Not Found"})


def test_nothing_is_uploaded_and_no_event_takes_a_file(http, own_pack):
    assert http.post("/web/gradio_api/upload", files={"files": b"text"}).status_code == 404
    file = {"path": str(own_pack), "meta": {"_type": "gradio.FileData"}}
    answer = http.post("/web/gradio_api/run/predict", json={"fn_index": 0, "data": [file] * 5})
    assert answer.status_code == 422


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
