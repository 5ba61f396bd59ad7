"""Real servers on loopback: ours, and a scripted stand-in for a model."""

import json
import logging
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
from support import ROOT, wait_until

from code_review_env.server.running import Server
from code_review_env.server.settings import Settings


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(**settings):
    """In a thread, which spares each test the seconds that importing OpenEnv takes."""
    server = Server(Settings(**{"port": free_port(), **settings}))
    config = server.config
    logging.getLogger("uvicorn.error").setLevel(logging.WARNING)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    wait_until(lambda: server.started)
    try:
        yield SimpleNamespace(
            url=f"http://127.0.0.1:{config.port}",
            ws=f"ws://127.0.0.1:{config.port}/ws",
            port=config.port,
            service=server.service,
        )
    finally:
        server.should_exit = True
        thread.join(60)


@contextmanager
def server_process(*command, log=subprocess.DEVNULL, **variables):
    """As a user starts it. `{port}` in the command is filled in, and PORT is set."""
    port = free_port()
    command = [part.format(port=port) for part in command or ("-m", "server.app")]
    environment = {**os.environ, "PORT": str(port), **variables}
    process = subprocess.Popen(
        [sys.executable, *command], cwd=ROOT, env=environment, stdout=log, stderr=log
    )
    url = f"http://127.0.0.1:{port}"

    def is_up():
        assert process.poll() is None, "the server ended"
        try:
            return httpx.get(f"{url}/health").is_success
        except httpx.TransportError:
            return False

    try:
        wait_until(is_up, 180)
        yield SimpleNamespace(url=url, process=process)
    finally:
        process.kill()
        process.wait()


def calling(calls, turn=0):
    """A chat completion. Arguments that are text are sent as they are."""
    made = [
        {
            "id": f"call-{turn}-{number}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for number, (name, a) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": None, "tool_calls": made}
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10},
    }


@contextmanager
def scripted_model(script):
    """An OpenAI endpoint. `script(prompt)` gives the answer, an HTTP status, or a raw body.

    A list is a turn of tool calls, each a name and its arguments. A pair is a status and a body.
    An iterator is a body that is sent piece by piece.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({**request, "authorization": self.headers["Authorization"]})
            answer = script(request["messages"][-1]["content"])
            status, body = 200, answer
            if isinstance(answer, int):
                refusal = f"scripted failure\nfor {self.headers['Authorization']}"
                status, body = answer, {"error": {"message": refusal}}
            elif isinstance(answer, tuple):
                status, body = answer
            elif isinstance(answer, Iterator):
                self.send_response(status)
                self.end_headers()
                self.wfile.writelines(answer)
                return
            elif isinstance(answer, list):
                body = calling(answer, turn=len(request["messages"]))
            elif isinstance(answer, str):
                body = {
                    "choices": [{"index": 0, "message": {"role": "assistant", "content": answer}}],
                    "usage": {"prompt_tokens": 11, "completion_tokens": len(answer.split())},
                }
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a client that was killed mid-call
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield SimpleNamespace(
                url=f"http://127.0.0.1:{server.server_port}/v1", requests=requests
            )
        finally:
            server.shutdown()
