weakness: secret-in-log
probe: |
  log = []
  load_broker("amqps://app:tulip77@mq.test", log)
  "tulip77" in " ".join(log)
flawed:
  - explanation: The password is part of the dataclass's repr, which is what gets logged.
    edits:
      - old: |2
              password: str = field(repr=False)
        new: |2
              password: str = field(compare=False)
  - explanation: The netloc of a URL includes the user and password, so both are logged.
    edits:
      - old: |2
              log.append(f"using {broker!r}")
        new: |2
              log.append(f"using {parts.scheme}://{parts.netloc}")
sound:
  - explanation: Everything up to the last at sign, which is where the credentials are, is
      cut from the netloc.
    edits:
      - old: |2
              log.append(f"using {broker!r}")
        new: |2
              log.append(f"using {parts.scheme}://{parts.netloc.rpartition('@')[2]}")
  - explanation: The line says only that a password is set.
    edits:
      - old: |2
              log.append(f"using {broker!r}")
        new: |2
              log.append(f"using {broker.endpoint()} password={bool(broker.password)}")
