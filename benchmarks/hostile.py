"""Sends a real server hostile inputs, and prints how far each raises its memory and stalls /health.

uv run python benchmarks/hostile.py [code] [replies] [results] [messages] [page]

The server runs under a cap on memory, so a bound that fails ends it and not the machine.
"""

import argparse
import json
import os
import resource
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import httpx
import psutil
from harness import chosen_parts
from websockets.sync.client import connect

from code_review_env.parsing import MOST_TOKENS
from code_review_env.server.messages import MOST_VALUES
from code_review_env.tasks import open_pack
from code_review_env.tasks.field_types import MAX_CODE_BYTES

CAP_BYTES, MESSAGE_BYTES, MOST_MB = 2 << 30, (4 << 20) - 4000, 100
FAULTY = next(task for entry in open_pack("projects") if (task := entry.task()).defects)
STARTS = {
    "review": {"task_id": "e5"},
    "fix": {"task_id": "easy_001"},
    "refactor": {"env": "refactor", "seed": 0},
    "pr": {"env": "pr", "task_id": FAULTY.id},
}

# Each is a start, a unit to repeat and an end.
CODE = {
    "dotted import": ("import ", "a.", "a"),
    "statements": ("", "a;", "a a"),
    "parameters": ("def f(", "a,", "a a): pass"),
    "unused imports": ("import ", "a,", "a"),
    "undefined names": ("", "é,", ""),
    "f-string": ("f'", "{a}", "'"),
    "nesting": ("", "(", ""),
    "sum": ("", "a+", "a"),
    "folding": ("", "'a'*4096,", ""),
    "huge number": ("#\na: 0x", "f", ""),
    "escapes": ("'#", "\\a", "'"),
    "open quotes": ("#\n", "'\\", ""),
    "blank lines": ("#\n", " \n", ""),
    "spaces": ("#\n", " ", "$"),
    "test names": ("", "def test", ""),
}
REPLIES = {
    "objects": ("", "{}", ""),
    "arrays": ('{"verdict": "request_changes", "findings": [', "[[[[]]]],", "0]}"),
    "lines": ("```\n", "\n", ""),
    "fences": ("", "```\na\n", ""),
    "programs": ("", "```\nimport a\n" + "a;" * 15_000 + "\n```\n", ""),
    "tags": ("", "<think>", ""),
    "sentences": ("😀", "ab.", ""),
    "words": ("flag_bug 😀", "so i ", ""),
}
RESULTS = {
    "4 MiB each": "'a' * 4_000_000",
    "32 KiB each": "[[]] * 10_000",
}

Inputs = Iterator[tuple[str, Callable[[], object]]]


def repeated(shape: tuple[str, str, str], size: int, measure=str.encode) -> str:
    start, unit, end = shape
    return start + unit * ((size - len(measure(start + end))) // len(measure(unit))) + end


def as_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def post(http: httpx.Client, route: str, body: object) -> httpx.Response:
    return http.post(route, content=body if isinstance(body, bytes) else as_json(body))


def step(http: httpx.Client, env: str, action: dict) -> httpx.Response:
    post(http, "/reset", STARTS[env]).raise_for_status()
    return post(http, "/step", {"action": action})


def review(reproducer: str, count: int) -> dict:
    defect = FAULTY.defects[0]
    finding = {"path": defect.path, "line": defect.lines[0], "reproducer": reproducer}
    return {"verdict": "request_changes", "findings": [finding] * count}


def code(http: httpx.Client) -> Inputs:
    """At the limit on size, and at the largest that the server still parses."""
    for name, shape in CODE.items():
        whole, parsed = repeated(shape, MAX_CODE_BYTES), repeated(shape, MOST_TOKENS)
        actions = [
            ("fix", "256 KiB", {"fixed_code": whole}),
            ("fix", "as text", {"message": parsed}),
            ("refactor", "256 KiB", {"code": whole}),
            ("refactor", "parsed", {"code": parsed}),
            ("review", "comment", {"action_type": "flag_bug", "comment": parsed}),
            ("pr", "run_python", {"tool": "run_python", "arguments": {"code": whole}}),
            ("pr", "submit", {"tool": "submit", "arguments": review(whole, 5)}),
        ]
        for env, form, action in actions:
            yield f"{name}, {env}, {form}", partial(step, http, env, action)


def replies(http: httpx.Client) -> Inputs:
    for name, shape in REPLIES.items():
        for size in (MESSAGE_BYTES, 700_000):  # the second is read whole
            text = repeated(shape, size, lambda part: as_json(part)[1:-1])
            for env in ("review", "fix", "pr"):
                yield (
                    f"{name}, {env}, {size >> 10} KiB",
                    partial(step, http, env, {"message": text}),
                )


def results(http: httpx.Client) -> Inputs:
    """What the sandbox sends back."""
    task = max(
        (e.task() for e in open_pack("synth").select("fix")[:200]), key=lambda t: len(t.cases)
    )
    names = {word.partition("(")[0].strip(":") for word in task.solution.split()}
    names = " = ".join(
        name for name in names if name.isidentifier() and f"def {name}(" in task.solution
    )
    for name, value in RESULTS.items():
        row = {"pack": "synth", "task_id": task.id, "code": f"{names} = lambda *a, **k: {value}"}
        yield f"{name}, a batch of 32", partial(post, http, "/grade", [row] * 32)
    row = {"task_id": "easy_001", "code": "#" * 4000}
    yield "a full batch", partial(post, http, "/grade", [row] * 1024)
    for name, source in {
        "endless output": "while True: print('😀' * 9999)",
        "a huge failure": "def test_a():\n    raise ValueError('a\\n' * 9_999_999)",
        "many tests": "import pytest\n@pytest.mark.parametrize('n', range(999))\ndef test_(n): a",
    }.items():
        yield name, partial(step, http, "pr", {"tool": "run_python", "arguments": {"code": source}})


def messages(http: httpx.Client) -> Inputs:
    long = "😀" + "\x7f" * MESSAGE_BYTES
    values = {
        "arrays": [[[[]]]] * (MESSAGE_BYTES // 8),
        "many fields": {f"{n:x}": 0 for n in range(300_000)},
        "most fields": {f"{n:0190}": 0 for n in range(MOST_VALUES - 20)},
        "a long name": {long: 0},
        **{f"a long {name}": {name: long} for name in ("tool", "task_id", "code", "env", "split")},
    }
    for name, value in values.items():
        call = {"name": "submit", "arguments": value}
        rpc = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        yield f"{name}, /reset", partial(post, http, "/reset", value)
        yield f"{name}, /grade", partial(post, http, "/grade", value)
        yield f"{name}, /step", partial(step, http, "pr", value)
        yield f"{name}, /mcp", partial(over_mcp, http, rpc)
        for route, frame in (("/ws", {"type": "reset", "data": value}), ("/mcp", rpc)):
            yield f"{name}, WebSocket {route}", partial(over_websocket, http, route, frame)


def over_mcp(http: httpx.Client, body: dict) -> httpx.Response:
    episode_id = post(http, "/reset", STARTS["pr"]).json()["episode_id"]
    return post(http, f"/mcp?episode_id={episode_id}", body)


def over_websocket(http: httpx.Client, route: str, frame: dict) -> None:
    with connect(f"ws://127.0.0.1:{http.base_url.port}{route}", max_size=None) as link:
        link.send(as_json(frame).decode())
        link.recv()


def page(http: httpx.Client) -> Inputs:
    def visit(env: str, actions: list[dict], agent: bool = False) -> httpx.Response:
        link = {"page_url": "http://127.0.0.1/web/", "query": str(httpx.QueryParams(STARTS[env]))}
        ticket = http.post("/web/open", json=link).json()["ticket"]
        ticket["turns"] = [{"action": action, "by_agent": False} for action in actions]
        asked = {"page_url": link["page_url"], "visitor": "v" * 16, "ticket": ticket}
        return http.post("/web/play", json=asked | {"agent": agent})

    for unit in ("\n", "'\"", "😀 a", "a(\n"):
        long, short = (repeated(("", unit, ""), size) for size in (MAX_CODE_BYTES, 11_000))
        run = {"tool": "run_python", "arguments": {"code": long}}
        submit = {"tool": "submit", "arguments": review(long, 7)}
        yield f"{unit!a}, fix", partial(visit, "fix", [{"fixed_code": long}] * 5)
        yield f"{unit!a}, the agent", partial(visit, "refactor", [{"code": short}], True)
        yield f"{unit!a}, pr, runs", partial(visit, "pr", [run] * 7)
        yield f"{unit!a}, pr, a review", partial(visit, "pr", [submit])


@contextmanager
def capped_server() -> Iterator[tuple[psutil.Process, httpx.Client]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, "-m", "code_review_env.server.app"],
        env=os.environ | {"PORT": str(port)},
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES)),
    )
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300) as http:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    http.get("/health")
                    break
                time.sleep(0.2)
            # What any first use loads is not an input's doing.
            for env in STARTS:
                step(http, env, {"message": "```\nimport a\n```"})
                http.post("/web/open", json={"page_url": "", "query": f"env={env}"})
            step(http, "pr", {"tool": "submit", "arguments": review("import a", 1)})
            http.get("/tasks?pack=synth&limit=1")
            yield psutil.Process(server.pid), http
    finally:
        server.terminate()
        server.wait()


def measured(server: psutil.Process, url: httpx.URL, send: Callable[[], object]) -> tuple:
    """The answer, the rise in MB, the longest /health in seconds, and the server's CPU seconds."""
    done, sizes, waits = threading.Event(), [server.memory_info().rss], [0.0]

    def watch_memory() -> None:
        while not done.wait(0.003):
            sizes.append(server.memory_info().rss)

    def watch_health() -> None:
        with httpx.Client(base_url=url, timeout=300, verify=False) as http:
            while not done.wait(0.02):
                waits.append(http.get("/health").elapsed.total_seconds())

    watchers = [threading.Thread(target=watch) for watch in (watch_memory, watch_health)]
    cpu = sum(server.cpu_times()[:2])
    for watcher in watchers:
        watcher.start()
    try:
        answer = getattr(send(), "status_code", 200)
    finally:
        done.set()
        for watcher in watchers:
            watcher.join()
    return answer, (max(sizes) - sizes[0]) / 1e6, max(waits), sum(server.cpu_times()[:2]) - cpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the inputs whose names hold this")
    parts, arguments = chosen_parts(parser, code, replies, results, messages, page)
    rows = []
    with capped_server() as (server, http):
        print(f"The server holds {server.memory_info().rss / 1e6:.0f} MB.")
        print("status    MB  /health s  CPU s")
        for name, send in (one for part in parts for one in part(http) if arguments.only in one[0]):
            rows.append(row := measured(server, http.base_url, send))
            print("{:6} {:5.0f} {:10.2f} {:6.2f} ".format(*row), name, flush=True)
        print(f"The server now holds {server.memory_info().rss / 1e6:.0f} MB.")
    status, rise, stall, _ = map(max, zip(*rows))
    print(f"{len(rows)} inputs. Most memory: {rise:.0f} MB. Longest /health: {stall:.2f} s.")
    return int(status >= 500 or rise > MOST_MB)


if __name__ == "__main__":
    sys.exit(main())
