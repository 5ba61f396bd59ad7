"""Plays all three environments on a running server with OpenEnv's own client: play.py URL

It imports nothing of ours, so it runs under any release of OpenEnv.
"""

import re
import sys
import urllib.request

from openenv.core import GenericEnvClient

FIND_MAX = "def find_max(numbers):\n    return max(numbers, default=None)\n"
EPISODES = [
    ({"task_id": "e5"}, {"action_type": "approve"}, 0.9),
    ({"task_id": "easy_002"}, {"fixed_code": FIND_MAX}, 1.0),
    ({"env": "refactor", "difficulty": "hard"}, None, 0.85),  # the messy file, sent back
    ({"pack": "synth", "split": "test", "index": 0}, {"action_type": "forfeit"}, 0.1),
]

url = sys.argv[1]
with GenericEnvClient(base_url=url).sync() as env:
    for options, action, expected in EPISODES:
        seen = env.reset(**options).observation
        reward = env.step(action or {"code": seen["messy_code"]}).reward
        print(f"{seen['env']}: {reward}")
        assert reward == expected and env.state()["step_count"] == 1

page = urllib.request.urlopen(f"{url}/web/").read().decode()
for file in ["web/static/pr.js", "docs-assets/swagger-ui.css", *re.findall(r"static/[\w.]+", page)]:
    assert urllib.request.urlopen(f"{url}/{'web/' * file.startswith('static')}{file}").read()
