#!/usr/bin/env bash
# Checks this checkout, and a running server, as a submission to OpenEnv.
set -euo pipefail

if [ $# -ne 1 ] || [[ $1 != http*://* ]]; then
  echo "usage: $0 URL    (such as http://localhost:7860)" >&2
  exit 2
fi
url=${1%/}
cd "$(dirname "$0")"

echo "== The server plays each environment at $url"
uv run python - "$url" <<'PYTHON'
import sys

from code_review_env import CodeReviewEnv, ServerError

ACTIONS = {"review": {"action_type": "approve"}, "fix": {"fixed_code": ""}, "refactor": {"code": ""}}
try:
    with CodeReviewEnv(base_url=sys.argv[1]).sync() as env:
        for name, action in ACTIONS.items():
            env.reset(env=name)
            print(f"{name}: reward {env.step(action).reward}")
except (ConnectionError, ServerError) as error:
    sys.exit(f"FAIL {error}")
PYTHON

echo "== The server follows OpenEnv's HTTP standard"
uv run openenv validate --url "$url"

echo "== The checkout is a valid OpenEnv package"
uv run openenv validate

echo "All checks passed."
