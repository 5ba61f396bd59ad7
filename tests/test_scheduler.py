"""Steps that hang wait behind one another, and not in front of the rest."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from servers import serving
from shop import TOTAL, write_shop
from support import call, wait_until

from code_review_env.environments.episodes.tools import Cost
from code_review_env.errors import Overloaded
from code_review_env.sandbox.common.pacing import keep_pace
from code_review_env.server import scheduler as scheduling
from code_review_env.server.scheduler import Scheduler


def test_clients_take_turns_and_a_full_queue_refuses():
    async def main():
        scheduler, order = Scheduler(capacity=6, workers=1), []
        jobs = [scheduler.run(name, lambda name=name: order.append(name)) for name in "aaaaabbc"]
        *_, last = await asyncio.gather(*jobs, return_exceptions=True)
        scheduler.close()
        assert isinstance(last, Overloaded)
        return "".join(order)

    assert asyncio.run(main()) == "aababaa"


@pytest.mark.parametrize("cost", [Cost.RUN, Cost.VERDICT])
def test_a_long_step_goes_on_where_there_is_room_and_otherwise_starts_again(cost):
    release, starts = threading.Event(), []

    def hang(name):
        starts.append(name)
        while not release.wait(0.01):
            keep_pace(1)
        return name

    async def main():
        scheduler = Scheduler(capacity=9, workers=1)
        hanging = [
            asyncio.create_task(scheduler.run("a", lambda n=n: hang(n), cost=cost)) for n in "xyz"
        ]
        await asyncio.sleep(0)
        assert await scheduler.run("a", lambda: "quick", cost=cost) == "quick"
        release.set()
        assert await asyncio.gather(*hanging) == [*"xyz"]
        scheduler.close()
        assert all(lane.places == lane._free for lane in scheduler.lanes.values())

    asyncio.run(main())
    assert starts == [*"xyzz"]


def test_a_step_that_no_one_waits_for_gives_its_place_back():
    async def main():
        scheduler, release = Scheduler(capacity=9, workers=1), threading.Event()
        steps = [asyncio.create_task(scheduler.run("a", release.wait)) for _ in range(3)]
        await asyncio.sleep(0)
        for step in steps:
            step.cancel()
        release.set()
        assert await scheduler.run("a", lambda: 1) == 1
        scheduler.close()

    asyncio.run(main())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(packs=(str(write_shop(tmp_path_factory.mktemp("packs") / "shop")),)) as running:
        yield running


def stepper(server):
    began = httpx.post(f"{server.url}/reset", json={"pack": "shop", "task_id": "total"}).json()
    body = {"episode_id": began["episode_id"]}
    return lambda action: httpx.post(
        f"{server.url}/step", json={**body, "action": action}, timeout=120
    )


def review(reproducer):
    finding = {"path": TOTAL.path, "line": 4, "reproducer": reproducer}
    return call("submit", verdict="request_changes", findings=[finding])


@pytest.mark.slow
def test_quick_calls_are_answered_while_more_hang_than_there_are_places(server, tmp_path):
    wait = f"import os, time\nwhile not os.path.exists('{tmp_path}/go'): time.sleep(0.05)\n"
    lanes = server.service.scheduler.lanes
    count = lanes["long runs"].places + 1
    with ThreadPoolExecutor(2 * count) as pool:
        actions = [call("run_python", code=wait), review(wait + TOTAL.witness)] * count
        hanging = [pool.submit(stepper(server), action) for action in actions]
        wait_until(lambda: len(lanes["long runs"]) and len(lanes["long verdicts"]))
        step = stepper(server)
        assert "def total" in step(call("search", pattern="total")).json()["observation"]["result"]
        assert step(review(TOTAL.witness)).json()["reward"] == 1
        assert not any(future.done() for future in hanging)
        (tmp_path / "go").touch()
    assert [future.result().json()["reward"] for future in hanging] == [0, 1] * count


def test_a_long_run_gives_way_and_the_next_one_does_not(server):
    code = "import os, shop, time\n{}print(os.getpriority(os.PRIO_PROCESS, 0))"
    wait = "while not os.getpriority(os.PRIO_PROCESS, 0): time.sleep(0.05)\n"
    step = stepper(server)
    said = [step(call("run_python", code=code.format(w))).json() for w in (wait, "")]
    assert [s["observation"]["result"] for s in said] == ["10\n[It passed.]", "0\n[It passed.]"]


def test_a_submit_past_its_deadline_is_an_error_and_uses_no_step(server, monkeypatch):
    step = stepper(server)
    with monkeypatch.context() as patch:
        patch.setattr(scheduling, "VERDICT_SECONDS", 0.3)
        late = step(review("import time\ntime.sleep(9)"))
    assert (late.status_code, "too busy" in late.json()["detail"]) == (503, True)
    assert step(review(TOTAL.witness)).json()["reward"] == 1
