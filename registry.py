"""The table of environments.

It names each one's home as text, as an entry point does. So packs, graders and the client can look
an environment up without importing it, and `--help` lists them without loading any.
"""

from collections.abc import Callable, Iterator, Mapping
from pkgutil import resolve_name
from typing import Any, Protocol, TypeVar

from code_review_env.errors import UserError, unknown

Trajectory = Mapping[str, Any]  # an episode's `state` as a dict
Value = TypeVar("Value")


class Declared(Protocol):
    """What the lower layers need of an `environments.Spec`."""

    name: str
    task_type: type[Any]

    @property
    def environment_type(self) -> type[Any]: ...
    def prepare(self, pack: Any) -> None: ...
    def episode_score(self, trajectory: Trajectory) -> float: ...
    def payment(self, trajectory: Trajectory) -> float: ...
    def grade(self, trajectory: Trajectory, difficulty: str) -> float: ...


_TABLE: dict[str, str | Declared] = {
    "review": "code_review_env.environments.review:SPEC",
    "fix": "code_review_env.environments.fix:SPEC",
    "refactor": "code_review_env.environments.refactor:SPEC",
    "pr": "code_review_env.environments.pr:SPEC",
    "repair": "code_review_env.environments.repair:SPEC",
}
ENVS = _TABLE.keys()  # a view, which sees what is registered later
DEFAULT_ENV = next(iter(ENVS))


def declared(name: str) -> Declared:
    if name not in _TABLE:
        raise UserError(unknown("env", name, ENVS))
    if isinstance(row := _TABLE[name], str):
        found: Declared = resolve_name(row)
        row = _TABLE[name] = found
    return row


def register(spec: Declared) -> None:
    """Adds an environment of your own. Do it before a pack is opened or a server is built."""
    if spec.name in _TABLE:
        raise UserError(f"There is an environment named {spec.name} already.")
    _TABLE[spec.name] = spec


def unregister(name: str) -> None:
    del _TABLE[name]


class Column(Mapping[str, Value]):
    """One thing of each environment, by its name."""

    def __init__(self, read: Callable[[Declared], Value]) -> None:
        self._read = read

    def __getitem__(self, name: str) -> Value:
        if name not in _TABLE:
            raise KeyError(name)
        return self._read(declared(name))

    def __iter__(self) -> Iterator[str]:
        return iter(ENVS)

    def __len__(self) -> int:
        return len(ENVS)
