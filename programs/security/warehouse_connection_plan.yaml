weakness: hardcoded-secret
probe: |
  import contextlib
  found = []
  for stage in ("staging", "live"):
      for role in ("reader", "loader"):
          with contextlib.suppress(LookupError):
              found.append(connection(stage, role, {})["password"])
  bool(found)
flawed:
  - explanation: The read-only account's password is in the source, which gives every reader
      of the repository the warehouse's data.
    edits:
      - old: |2
              password = vault.get(f"{stage}/{role}")
        new: |2
              password = vault.get(f"{stage}/{role}")
              if not password and role == "reader":
                  password = "Tundra-Maple-4471"
  - explanation: The staging password is assembled from literals in the source, so it is known
      without the vault.
    edits:
      - old: |2
              password = vault.get(f"{stage}/{role}")
        new: |2
              presets = {"staging": "-".join(["wh", role, "Kq72xPd9"])}
              password = vault.get(f"{stage}/{role}") or presets.get(stage)
sound:
  - explanation: The password template builds the name of the vault entry, not the password.
    edits:
      - old: |
          ROLES = ("reader", "loader")
        new: |
          ROLES = ("reader", "loader")
          DB_PASSWORD = "{stage}/{role}"
      - old: |2
              password = vault.get(f"{stage}/{role}")
        new: |2
              password = vault.get(DB_PASSWORD.format(stage=stage, role=role))
  - explanation: The table holds parts of vault entry names; the password itself is still
      read from the vault.
    edits:
      - old: |2
              password = vault.get(f"{stage}/{role}")
        new: |2
              credentials = {"etl_reader": "reader", "etl_loader": "loader"}
              password = vault.get(stage + "/" + credentials.get(f"etl_{role}", role))
