weakness: secret-in-log
probe: |
  log = []
  headers = {"Authorization": "Bearer tok-123", "x-api-key": "tok-123"}
  for status in (200, 503):
      call(lambda *a: status, "GET", "/a", headers, log)
  "tok-123" in " ".join(log)
flawed:
  - explanation: Names are matched case-sensitively, so the usual spelling Authorization is
      logged with its token.
    edits:
      - old: |2
              return "***" if name.lower() in MASKED else value
        new: |2
              return "***" if name in MASKED else value
  - explanation: When the partner answers with a server error, the headers are logged unmasked.
    edits:
      - old: |2
                  fields.append(f"{name.lower()}={shown(name, headers[name])}")
        new: |2
                  value = headers[name] if status >= 500 else shown(name, headers[name])
                  fields.append(f"{name.lower()}={value}")
sound:
  - explanation: The raw value is only the default for names that are not in the masked table.
    edits:
      - old: |2
              return "***" if name.lower() in MASKED else value
        new: |2
              return dict.fromkeys(MASKED, "***").get(name.lower(), value)
  - explanation: The headers logged directly are a masked copy made after the call.
    edits:
      - old: |2
              fields = []
        new: |2
              headers = {name: shown(name, value) for name, value in headers.items()}
              fields = []
      - old: |2
                  fields.append(f"{name.lower()}={shown(name, headers[name])}")
        new: |2
                  fields.append(f"{name.lower()}={headers[name]}")
