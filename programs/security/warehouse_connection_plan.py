"""Work out how to connect to the data warehouse.

`connection(stage, role, vault)` gives a dict of `host`, `user`, `password` and
`sslmode`. The stage is "staging" or "live", with host `<stage>.warehouse.test`. The
role is "reader" or "loader", with user `etl_<role>`. Anything else raises ValueError.
`sslmode` is always "verify-full".

`password_for(stage, role, vault)` gives the vault dict's entry `<stage>/<role>`,
raising LookupError if it is missing or empty. The repository is readable by
contractors who must not have warehouse access, so passwords come from the vault
alone. The vault is left unchanged.

>>> connection("live", "loader", {"live/loader": "p1"})
>>> connection("staging", "reader", {"staging/reader": "p2"})
>>> password_for("live", "reader", {"live/reader": "a", "live/loader": "b"})
>>> connection("dev", "reader", {})
>>> connection("live", "owner", {})
>>> connection("live", "loader", {"staging/loader": "p1"})
>>> password_for("live", "loader", {"live/loader": ""})
>>> vault = {"live/loader": "p1"}; password_for("live", "loader", vault), vault
"""

STAGES = ("staging", "live")
ROLES = ("reader", "loader")


def password_for(stage, role, vault):
    password = vault.get(f"{stage}/{role}")
    if not password:
        raise LookupError(f"no vault entry for {stage}/{role}")
    return password


def connection(stage, role, vault):
    if stage not in STAGES:
        raise ValueError("unknown stage")
    if role not in ROLES:
        raise ValueError("unknown role")
    return {
        "host": f"{stage}.warehouse.test",
        "user": f"etl_{role}",
        "password": password_for(stage, role, vault),
        "sslmode": "verify-full",
    }
