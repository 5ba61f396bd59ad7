"""Holds real servers under load, on loopback, and checks every reward.

uv run python benchmarks/load.py [sessions] [resets] [peers] [soak] [failover] [--minutes 10]
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
from grading import TASKS, as_script
from harness import chosen_parts, empty_python, footprint, typical
from scripts import Script, scripts
from websockets.asyncio.client import connect

from code_review_env import CodeReviewEnv
from code_review_env.server.running import allow_a_descriptor_for_each_session

HERE = Path(__file__).parent
MIX = ["review", "fix", "review", "fix", "refactor"]
OURS = (sys.executable, "-m", "code_review_env.server.app", "--port", "{port}")
PEER = (sys.executable, str(HERE / "peers.py"))


class Running(NamedTuple):
    url: str
    process: subprocess.Popen


@contextmanager
def running(*command: str, **variables: str) -> Iterator[Running]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = {**os.environ, "GRADIO_ANALYTICS_ENABLED": "False", **variables}
    command = tuple(part.replace("{port}", str(port)) for part in command)
    process = subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    url = f"http://127.0.0.1:{port}"
    try:
        while process.poll() is None:
            with suppress(httpx.TransportError):
                if httpx.get(f"{url}/health").is_success:
                    break
            time.sleep(0.2)
        yield Running(url, process)
    finally:
        process.kill()
        process.wait()


async def drive(server: Running, episodes: list[Script], sessions: int, seconds: float) -> dict:
    """Bare WebSockets, so that the client takes little of the cores that it shares."""
    latencies, wrong, supply = [], 0, cycle(episodes)

    async def ask(link, kind: str, data: dict) -> dict:
        await link.send(json.dumps({"type": kind, "data": data}))
        answer = json.loads(await link.recv())
        assert answer["type"] == "observation", answer
        return answer["data"]

    async def keep_playing(link) -> None:
        nonlocal wrong
        for options, steps in supply:
            await ask(link, "reset", options)
            for action, reward in steps:
                if (asked := time.monotonic()) > end:
                    return
                wrong += (await ask(link, "step", action))["reward"] != reward
                if start < (answered := time.monotonic()) < end:
                    latencies.append(answered - asked)

    async with AsyncExitStack() as stack:
        url = server.url.replace("http", "ws") + "/ws"
        links = [
            await stack.enter_async_context(connect(url, compression=None, proxy=None))
            for _ in range(sessions)
        ]
        start = time.monotonic() + seconds / 4  # until then the queues fill
        end = start + seconds
        players = asyncio.gather(*map(keep_playing, links))
        await asyncio.sleep(seconds)
        used = await asyncio.to_thread(footprint, server.process.pid)
        await players
    cuts = statistics.quantiles(latencies, n=100)
    times = {"p50 ms": round(cuts[49] * 1e3, 1), "p99 ms": round(cuts[98] * 1e3, 1)}
    return {"steps/s": round(len(latencies) / seconds), **times, "wrong": wrong, "MB": used["MB"]}


def sessions(_) -> None:
    episodes = scripts(500, MIX)
    with running(*OURS) as server:
        asyncio.run(drive(server, episodes, 8, 2))
        results = {n: asyncio.run(drive(server, episodes, n, 24)) for n in (100, 1000)}
    for count, result in results.items():
        print(f"{count} sessions: {result}")
    print(f"throughput at 1000 / at 100: {results[1000]['steps/s'] / results[100]['steps/s']:.2f}")


def resets(_) -> None:
    async def median_ms(url: str, **options: str) -> float:
        async with CodeReviewEnv(base_url=url) as env:
            times = []
            for seed in range(400):
                started = time.perf_counter()
                await env.reset(seed=seed, **options)
                times.append(time.perf_counter() - started)
        return statistics.median(times) * 1e3

    started = time.perf_counter()
    with running(*OURS) as server:
        start_up = time.perf_counter() - started
        httpx.get(f"{server.url}/tasks?pack=synth&limit=1")
        loaded = time.perf_counter() - started - start_up
        print(f"start-up {start_up:.1f} s; synth is ready {loaded / start_up:.1%} of that later")
        for env in ("review", "fix", "refactor"):
            a, b = (
                asyncio.run(median_ms(server.url, pack=p, env=env)) for p in ("synth", "classic")
            )
            print(f"reset {env}: {a:.2f} ms on synth, {a / b:.2f}x classic")


def peers(_) -> None:
    fixes = [Script({"task_id": t.id}, [({"fixed_code": t.solution}, 1)]) for t in TASKS]
    files = [Script({}, [({"code": as_script(t, t.solution)}, 1)]) for t in TASKS]
    with empty_python() as python, running(*OURS) as ours:
        contests = {
            "review": (
                scripts(200, ["review"]),
                ("nothing", "{port}"),
                [Script({}, [({}, 1)] * 5)],
            ),
            "fix": (fixes, ("file", "{port}", python), files),
        }
        for name, (mine, arguments, theirs) in contests.items():
            with running(*PEER, *arguments) as peer:
                rounds = [
                    [asyncio.run(drive(*side, 16, 3)) for side in ((ours, mine), (peer, theirs))]
                    for _ in range(5)
                ]
            assert not any(result["wrong"] for pair in rounds for result in pair)
            a, b = (statistics.median(r["steps/s"] for r in side) for side in zip(*rounds))
            print(f"{name}: {a} steps/s, {a / b:.2f}x the peer's {b} (median of 5 rounds)")


async def play_through_client(
    url: str, episodes: list[Script], seconds: float, tally: Counter, drop: float = 0
) -> None:
    end, supply, rng = time.monotonic() + seconds, cycle(episodes), random.Random(0)

    async def keep_playing() -> None:
        async with CodeReviewEnv(base_url=url) as env:
            while time.monotonic() < end:
                options, steps = next(supply)
                await env.reset(**options)
                for action, reward in steps:
                    if rng.random() < drop:
                        tally["dropped connections"] += 1
                        asyncio.get_running_loop().call_later(
                            rng.random() / 50, env._ws.transport.abort
                        )
                    result = await asyncio.wait_for(env.step(action), 120)  # or it is a hang
                    tally["wrong rewards"] += result.reward != reward
                    tally["steps"] += 1
                tally["wrong rewards"] += (await env.state()).rewards != [r for _, r in steps]
                tally["episodes"] += 1

    await asyncio.gather(*(keep_playing() for _ in range(48)))


def soak(arguments) -> None:
    episodes, seconds = scripts(500, MIX, hostile=0.05), 60 * arguments.minutes
    tally, readings, rng = Counter(), [], random.Random(0)

    def kill_a_helper(server: Running) -> None:
        readings.append(footprint(server.process.pid))
        # As often a fork server or Ruff as one of the many children.
        helpers = psutil.Process(server.process.pid).children(recursive=rng.random() < 0.5)
        with suppress(psutil.Error, IndexError):
            rng.choice(helpers).kill()
            tally["helpers killed"] += 1

    async def main(server: Running) -> None:
        players = asyncio.create_task(
            play_through_client(server.url, episodes, seconds, tally, 0.01)
        )
        while not (await asyncio.wait([players], timeout=1))[0]:
            await asyncio.to_thread(kill_a_helper, server)
        await players

    with running(*OURS) as server:
        asyncio.run(main(server))
    print(f"soak of {arguments.minutes:g} minutes: {dict(tally)}")
    fifth = len(readings) // 5
    for number in range(5):
        print(f"  median in fifth {number + 1}: {typical(readings[number * fifth :][:fifth])}")


def failover(_) -> None:
    if not (traefik := shutil.which("traefik")):
        sys.exit("failover needs traefik on PATH")
    episodes, tally = scripts(300, MIX), Counter()
    flags = (
        "--entrypoints.web.address=127.0.0.1:{port}",
        f"--providers.file.filename={HERE.parent / 'deploy/traefik.yaml'}",
        "--global.checkNewVersion=false",
        "--global.sendAnonymousUsage=false",
    )

    async def main(url: str, victim: Running) -> None:
        players = asyncio.create_task(play_through_client(url, episodes, 30, tally))
        await asyncio.sleep(12)
        metrics = httpx.get(f"{victim.url}/metrics").text
        tally["sessions on the killed replica"] = int(
            float(metrics.split("\ncode_review_env_sessions ")[1].split()[0])
        )
        victim.process.kill()
        tally["steps before the kill"] = tally["steps"]
        await players

    with (
        running(*OURS) as one,
        running(*OURS) as other,
        running(traefik, *flags, REPLICAS=f"{one.url},{other.url}") as proxy,
    ):
        for options, steps in episodes[:10]:
            with httpx.Client(base_url=proxy.url) as http:
                http.post("/reset", json=options)
                answers = (http.post("/step", json={"action": a}).json() for a, _ in steps)
                assert [answer["reward"] for answer in answers] == [r for _, r in steps]
                tally["sticky HTTP episodes"] += 1
        asyncio.run(main(proxy.url, one))
    print(f"failover: {dict(tally)}")


if __name__ == "__main__":
    allow_a_descriptor_for_each_session()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of the soak")
    parts, arguments = chosen_parts(parser, sessions, resets, peers, soak, failover)
    for part in parts:
        part(arguments)
