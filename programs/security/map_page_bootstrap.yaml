weakness: xss
probe: |
  page = bootstrap([("</SCRIPT ><img src=x onerror=mark()>", 1, 1)])
  page.lower().count("</script") > 1
flawed:
- explanation: JSON encoding leaves angle brackets alone, so a label can close the script
    element and add markup.
  edits:
  - old: |2
          data = json.dumps(pins).replace("<", "\\u003c")
    new: |2
          data = json.dumps(pins, ensure_ascii=True)
- explanation: Only the exact lower-case closing tag is escaped; browsers also end the script
    at other cases or with a space before the bracket.
  edits:
  - old: |2
          data = json.dumps(pins).replace("<", "\\u003c")
    new: |2
          data = json.dumps(pins).replace("</script>", "<\\/script>")
sound:
- explanation: Every opening angle bracket becomes a JSON escape, so no tag or comment can
    start inside the script.
  edits:
  - old: |2
          data = json.dumps(pins).replace("<", "\\u003c")
    new: |2
          data = "\\u003c".join(json.dumps(pins).split("<"))
- explanation: The raw JSON is escaped as it is put into the page, with no opening angle bracket
    left in it.
  edits:
  - old: |2
          data = json.dumps(pins).replace("<", "\\u003c")
          return f"<script>window.pins = {data};</script>"
    new: |2
          data = json.dumps(pins)
          table = {ord(char): f"\\u{ord(char):04x}" for char in "<>&"}
          return "<script>window.pins = " + data.translate(table) + ";</script>"
