"""A pack that is wrong is refused by its task's name, and one that is lost is never a reward."""

import json
import zipfile

import httpx
import pytest
from mcp import McpError
from servers import scripted_model, serving
from shop import BASE, MENDED, write_shop
from support import right_review, write_jsonl
from test_mcp import begin, with_client
from websockets.sync.client import connect

from code_review_env import TrainingPack
from code_review_env.authoring.check import check_task
from code_review_env.evaluation.runs import read_run
from code_review_env.repositories.snapshots import Tree, archive_path, object_id, write_archive
from code_review_env.sandbox import SandboxError
from code_review_env.tasks import open_pack
from code_review_env.tasks.loading import read_entries

TREES = [Tree({}, None).with_texts(texts) for texts in (BASE, MENDED)]
EMPTY, ABSENT = object_id(b""), "0" * 40


def pack_with(folder, objects=None, **defect):
    """The task `total`, with other objects for these fields of its row, or another defect."""
    rows = map(json.loads, (write_shop(folder) / "tasks.jsonl").read_text().splitlines())
    row = next(row for row in rows if row["id"] == "total")
    stored = {
        name: json.dumps(value).encode() for name, value in {"setup": {}, **(objects or {})}.items()
    }
    write_archive(archive_path(folder, "shop"), TREES, stored.values())
    row |= {name: object_id(data) for name, data in stored.items()}
    row["defects"][0] |= defect
    write_jsonl(folder / "tasks.jsonl", [row])
    return folder


def with_file(path, id_=EMPTY):
    return {"mended": {**TREES[1].ids, path: id_}}


@pytest.mark.parametrize(
    ("objects", "defect", "cause"),
    [
        *(
            (with_file(path), {}, "which no checkout can hold")
            for path in ("../a", "a/../../b", "/a", "a\0", "", "a/", "./a", "a" * 256, "\ud800")
        ),
        (with_file("shop"), {}, "'shop' as a file and as a folder"),
        (with_file("a", ABSENT), {}, f"lacks the object '{ABSENT}', for 'a'"),
        (with_file("a", []), {}, "is not a tree"),
        ({"base": []}, {}, "is not a tree"),
        ({"setup": []}, {}, "is not a setup"),
        ({"setup": {"roots": ["../.."]}}, {}, "outside the tree"),
        ({"setup": {"test_files": ["/a.py"]}}, {}, "outside the tree"),
        ({}, {"path": "absent.py"}, "not in the head tree"),
        ({}, {"also": [{"path": "../a.py", "lines": [1]}]}, "not in the head tree"),
        ({}, {"lines": [4, 99]}, "names line 99"),
        ({}, {"function": [0, 8]}, "names line 0"),
        ({}, {"edits": [["../a.py", 0, 0, "a"]]}, "not in the mended tree"),
        ({}, {"edits": [["shop/prices.py", -1, 4, ""]]}, "runs from -1 to 4"),
        ({}, {"edits": [["shop/prices.py", 3, 99, ""]]}, "runs from 3 to 99"),
        ({}, {"edits": [["shop/prices.py", n, n + 2, ""] for n in (1, 2)]}, "overlap"),
    ],
)
def test_a_row_that_does_not_fit_its_archive_is_refused(tmp_path, cli, objects, defect, cause):
    status, _, error = cli("check", pack_with(tmp_path, objects, **defect))
    assert status == 1 and cause in error
    assert error.startswith(f"error: {archive_path(tmp_path, 'shop')}: task 'total': ")
    (unopened,) = read_entries(tmp_path)
    assert cause in check_task(unopened.task()).faults[0]


def test_a_file_under_a_wrong_id_fails_check_and_play_by_the_tasks_name(tmp_path, cli):
    with zipfile.ZipFile(
        archive_path(pack_with(tmp_path, with_file("a", ABSENT)), "shop"), "a"
    ) as file:
        file.writestr(ABSENT, file.read(EMPTY))
    status, said, _ = cli("check", tmp_path)
    assert status == 1 and "FAIL total: The archive shop.zip is damaged" in said
    with pytest.raises(SandboxError, match="Task 'total' can't be played"):
        open_pack(tmp_path)["total"].task().tree("head")["a"]


@pytest.mark.slow
@pytest.mark.parametrize("remains", [None, b"PK"], ids=["missing", "cut short"])
def test_an_archive_that_is_lost_in_an_episode_is_our_fault_on_every_route(tmp_path, cli, remains):
    folder = pack_with(tmp_path / "lost")
    archive, pack = archive_path(folder, "shop"), TrainingPack(folder)
    whole, review = archive.read_bytes(), right_review(open_pack(folder)["total"].task())
    arguments, options = review["arguments"], {"pack": "lost", "task_id": "total"}

    def lose():
        archive.unlink()
        if remains:
            archive.write_bytes(remains)

    with serving(packs=(str(folder),)) as server, httpx.Client(base_url=server.url) as http:
        episode_id, rollout = begin(http, **options), pack.environment_factory("pr")()
        rollout.reset(task_id="total")
        with connect(server.ws) as socket:
            socket.send(json.dumps({"type": "reset", "data": options}))
            socket.recv()
            lose()
            socket.send(json.dumps({"type": "step", "data": review}))
            over_websocket = json.loads(socket.recv())["data"]
        over_http = http.post("/step", json={"action": review})
        over_mcp = with_client(server.url, episode_id, lambda s: s.call_tool("submit", arguments))
        assert over_websocket["code"] == "EXECUTION_ERROR" and over_http.status_code == 503
        assert isinstance(over_mcp, McpError)
        for message in (over_websocket["message"], over_http.text, str(over_mcp)):
            assert "Task 'total' can't be played" in message and str(tmp_path) not in message

        with pytest.raises(RuntimeError, match="could not be graded"):
            rollout.submit(**arguments)
        with pytest.raises(SandboxError):
            rollout.get_reward()
        with pytest.raises(SandboxError):
            pack.reward(None, [json.dumps(arguments)], task_id=["total"], difficulty=["easy"])

        archive.write_bytes(whole)
        assert http.post("/step", json={"action": review}).json()["reward"] == 1

    with scripted_model(lambda _: lose() or [("submit", arguments)]) as model:
        flags = "--model", "m", "--base-url", model.url, "--retries", 0, "--split", "train"
        cli("eval", folder, "--out", tmp_path / "run.jsonl", *flags)
    (episode,) = read_run(tmp_path / "run.jsonl").episodes.values()
    assert episode.score is None and "can't be played" in episode.error
