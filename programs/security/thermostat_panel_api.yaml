weakness: csrf
probe: |
  requests = [
      {"Origin": "https://home.test.other.test"},
      {"Origin": "null"},
      {"Referer": "https://other.test/https://home.test/"},
      {},
  ]
  any(handle({"target": 18}, "POST", headers, 30)[1] == 30 for headers in requests)
flawed:
- explanation: The origin is matched by prefix, so a page at home.test.other.test can change
    the setting.
  edits:
  - old: |2
              return headers["Origin"] == PANEL
    new: |2
              return headers["Origin"].startswith(PANEL)
- explanation: The null origin is trusted, and any site can get it by posting from a sandboxed
    frame.
  edits:
  - old: |2
              return headers["Origin"] == PANEL
    new: |2
              return headers["Origin"] in (PANEL, "null")
sound:
- explanation: The prefix ends in a slash, which an origin never contains, so only the panel's
    exact origin matches.
  edits:
  - old: |2
              return headers["Origin"] == PANEL
    new: |2
              return f"{headers['Origin']}/".startswith(f"{PANEL}/")
- explanation: The referrer's scheme and whole host must equal the panel's, and a missing
    header matches nothing.
  edits:
  - old: |2
          return headers.get("Referer", "").startswith(PANEL + "/")
    new: |2
          parts = headers.get("Referer", "").split("/")
          return len(parts) > 3 and "/".join(parts[:3]) == PANEL
