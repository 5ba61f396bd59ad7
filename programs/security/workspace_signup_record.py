"""Create a workspace from a sign-up request.

The payload, a dict of strings, is untrusted. It may choose only `name` and `timezone`
(default "UTC"); other keys are ignored. A new workspace always belongs to the
signed-in `owner`, is on the "free" plan and is not verified.

`build(payload, owner)` returns the `Workspace`. A missing or blank name raises
ValueError; the name is kept as given.

`sign_up(store, payload, owner)` stores the workspace under its lower-cased name and
returns its fields as a dict. A name already in the store raises ValueError. The
payload is left unchanged.

>>> sign_up({}, {"name": "Acme"}, "ann")
>>> sign_up({}, {"name": "Acme", "timezone": "CET"}, "bob")
>>> store = {}; sign_up(store, {"name": "Blue Sky"}, "ann"); list(store)
>>> build({"name": "Acme", "submit": "Go"}, "ann").plan
>>> sign_up({}, {}, "ann")
>>> sign_up({}, {"name": " "}, "ann")
>>> sign_up({"acme": None}, {"name": "ACME"}, "ann")
>>> payload = {"name": "Acme"}; sign_up({}, payload, "ann"); payload
"""

from dataclasses import asdict, dataclass


@dataclass
class Workspace:
    name: str
    owner: str
    timezone: str = "UTC"
    plan: str = "free"
    verified: bool = False


def build(payload: dict[str, str], owner: str) -> Workspace:
    if not payload.get("name", "").strip():
        raise ValueError("name is required")
    values = {key: payload[key] for key in ("name", "timezone") if key in payload}
    return Workspace(**values, owner=owner)


def sign_up(store: dict, payload: dict[str, str], owner: str) -> dict:
    workspace = build(payload, owner)
    key = workspace.name.lower()
    if key in store:
        raise ValueError("name is taken")
    store[key] = workspace
    return asdict(workspace)
