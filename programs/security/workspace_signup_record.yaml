weakness: mass-assignment
probe: |
  sign_up({}, {"name": "Acme", "plan": "enterprise"}, "ann")["plan"] != "free"
flawed:
- explanation: The payload is filtered to the fields of the class, which include plan and
    verified, so a request can set them.
  edits:
  - old: |-
      values = {key: payload[key] for key in ("name", "timezone") if key in payload}
          return Workspace(**values, owner=owner)
    new: |-
      values = {key: payload[key] for key in Workspace.__annotations__ if key in payload}
          return Workspace(**values | {"owner": owner})
- explanation: The fixed values come first in the merge, so the payload overrides owner, plan
    and verified.
  edits:
  - old: |-
      values = {key: payload[key] for key in ("name", "timezone") if key in payload}
          return Workspace(**values, owner=owner)
    new: |-
      fixed = {"owner": owner, "plan": "free", "verified": False}
          values = {key: payload[key] for key in Workspace.__annotations__ if key in payload}
          return Workspace(**fixed | values)
sound:
- explanation: Every field that the request may not choose is overwritten by the fixed values,
    which come last in the merge.
  edits:
  - old: |-
      values = {key: payload[key] for key in ("name", "timezone") if key in payload}
          return Workspace(**values, owner=owner)
    new: |-
      fixed = {"owner": owner, "plan": "free", "verified": False}
          values = {key: payload[key] for key in Workspace.__annotations__ if key in payload}
          return Workspace(**values | fixed)
- explanation: setattr is used only for the two keys that the request may choose.
  edits:
  - old: |-
      values = {key: payload[key] for key in ("name", "timezone") if key in payload}
          return Workspace(**values, owner=owner)
    new: |-
      workspace = Workspace("", owner)
          for key in payload.keys() & {"name", "timezone"}:
              setattr(workspace, key, payload[key])
          return workspace
