"""Plain OpenEnv environments to measure against: python benchmarks/peers.py KIND PORT [PYTHON]"""

import subprocess
import sys
import tempfile

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app


class Submission(Action):
    code: str = ""


class DoesNothing(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    @property
    def state(self) -> State:
        return State()

    def reset(self, seed=None, episode_id=None, **kwargs) -> Observation:
        return Observation()

    def step(self, action, timeout_s=None, **kwargs) -> Observation:
        return Observation(reward=1.0)


class RunsAFile(DoesNothing):
    def step(self, action, timeout_s=None, **kwargs) -> Observation:
        with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
            file.write(action.code)
            file.flush()
            return Observation(
                reward=float(subprocess.run([sys.argv[3], file.name]).returncode == 0)
            )


if __name__ == "__main__":
    kind = {"nothing": DoesNothing, "file": RunsAFile}[sys.argv[1]]
    app = create_fastapi_app(kind, Submission, Observation, max_concurrent_envs=2048)
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[2]), log_level="warning")
