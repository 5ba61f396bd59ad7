"""Plays `pr` on a server that also has a mined pack: play_mined.py URL FOLDER"""

import json
import sys
from pathlib import Path

from openenv.core import GenericEnvClient

url, pack = sys.argv[1], Path(sys.argv[2])
with GenericEnvClient(base_url=url).sync() as env:

    def call(tool, **arguments):
        return env.step({"tool": tool, "arguments": arguments})

    rows = [json.loads(line) for line in (pack / "tasks.jsonl").read_text().splitlines()]
    for row in (row for row in rows if row["env"] == "pr"):
        assert env.reset(pack=pack.name, task_id=row["id"]).observation["diff"] == row["diff"]
        findings = [
            {"path": defect["path"], "line": defect["lines"][0], "reproducer": defect["witness"]}
            for defect in row["defects"]
        ]
        verdict = "request_changes" if findings else "approve"
        assert call("submit", verdict=verdict, findings=findings).reward == 1.0

    assert env.reset(env="pr", seed=0).observation["diff"]
    outcome = call("run_tests").observation["result"]
    assert "passed" in outcome and "failed" not in outcome, outcome
    assert call("submit", verdict="approve").done
print(f"pr: played {pack.name} and the built-in pack")
