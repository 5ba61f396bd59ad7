weakness: unsafe-deserialization
probe: |
  import contextlib, json
  built = []
  for name in ("len", "builtins.len"):
      with contextlib.suppress(Exception):
          built.append(decode(json.dumps({"type": name, "args": ["abc"]})))
  3 in built
flawed:
  - explanation: The type name is looked up among the builtins too, so a message can call
      any of them with its own arguments.
    edits:
      - old: |
          import json
        new: |
          import builtins
          import json
      - old: |2
              return {"Resize": Resize, "Notify": Notify}.get(name)
        new: |2
              return globals().get(name) or getattr(builtins, name, None)
  - explanation: A dotted type name imports any module and picks any callable from it, which
      the message then calls.
    edits:
      - old: |2
              return {"Resize": Resize, "Notify": Notify}.get(name)
        new: |2
              module, _, attribute = name.rpartition(".")
              scope = vars(__import__(module)) if module else globals()
              return scope.get(attribute)
sound:
  - explanation: The module's globals are consulted only for the two permitted names.
    edits:
      - old: |2
              return {"Resize": Resize, "Notify": Notify}.get(name)
        new: |2
              return globals()[name] if name in ("Resize", "Notify") else None
  - explanation: Any global can be looked up, but it is returned only if it is one of the
      two job types.
    edits:
      - old: |2
              return {"Resize": Resize, "Notify": Notify}.get(name)
        new: |2
              found = globals().get(name)
              return found if found is Resize or found is Notify else None
