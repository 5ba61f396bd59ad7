weakness: log-injection
probe: |
  import json
  log = []
  report(log, 1, "warn", 'x", "level": "fatal')
  report(log, 2, "warn", "x\ny")
  json.loads(log[0])["level"] != "warn" or "\n" in log[1]
flawed:
- explanation: Line breaks are removed but quotes are not escaped, so a message can add or
    override fields of its entry.
  edits:
  - old: |2
          log.append(json.dumps({"at": now, "level": level, "message": text}))
    new: |2
          text = " ".join(text.splitlines())
          log.append(f'{{"at": {now}, "level": "{level}", "message": "{text}"}}')
- explanation: Decoding the escapes undoes the JSON encoding, so quotes and line breaks in
    a message are written raw and can forge entries.
  edits:
  - old: |2
          log.append(json.dumps({"at": now, "level": level, "message": text}))
    new: |2
          line = json.dumps({"at": now, "level": level, "message": text})
          log.append(line.encode().decode("unicode_escape"))
sound:
- explanation: The line is built by hand, but the level is one of two fixed words and the
    message is JSON-encoded.
  edits:
  - old: |2
          log.append(json.dumps({"at": now, "level": level, "message": text}))
    new: |2
          text = json.dumps(text)
          log.append(f'{{"at": {now}, "level": "{level}", "message": {text}}}')
- explanation: Two separately encoded objects are spliced at their outer braces; the message
    stays inside its JSON string.
  edits:
  - old: |2
          log.append(json.dumps({"at": now, "level": level, "message": text}))
    new: |2
          head = json.dumps({"at": now, "level": level})[:-1]
          log.append(head + ", " + json.dumps({"message": text})[1:])
