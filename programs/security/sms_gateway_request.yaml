weakness: hardcoded-secret
probe: |
  import contextlib
  header = None
  with contextlib.suppress(LookupError):
      header = auth_header({})
  header is not None
flawed:
  - explanation: A gateway token is written in the source as the default, so anyone who reads
      the code has it.
    edits:
      - old: |2
              token = env.get("SMS_TOKEN")
        new: |2
              token = env.get("SMS_TOKEN", "gw-7c41e09ab2d85f36")
  - explanation: The fallback token is only hex-encoded in the source, and any reader can
      decode it.
    edits:
      - old: |
          MAX_TEXT = 160
        new: |
          MAX_TEXT = 160
          ACCOUNT = "67772d3566326139316330376533"
      - old: |2
              token = env.get("SMS_TOKEN")
        new: |2
              token = env.get("SMS_TOKEN") or bytes.fromhex(ACCOUNT).decode()
sound:
  - explanation: The constant is the name of the setting, not its value.
    edits:
      - old: |
          MAX_TEXT = 160
        new: |
          MAX_TEXT = 160
          API_TOKEN = "SMS_TOKEN"
      - old: |2
              token = env.get("SMS_TOKEN")
        new: |2
              token = env.get(API_TOKEN)
  - explanation: The default is an empty string, which the next line refuses.
    edits:
      - old: |2
              token = env.get("SMS_TOKEN")
        new: |2
              default_token = ""
              token = env.get("SMS_TOKEN", default_token)
