weakness: xss
probe: |
  markup = "<img src=x onerror=mark()>"
  "<img" in book_html([(markup, markup)])
flawed:
- explanation: The author is written into the page unescaped, so a name can hold markup.
  edits:
  - old: |2
          name = html.escape(author or "Guest")
    new: |2
          name = author or html.escape("Guest")
- explanation: Only script tags are neutralised in the message; any other element, with its
    event handlers, gets through.
  edits:
  - old: |2
          body = html.escape(message).replace("\n", "<br>")
    new: |2
          body = message.replace("<script", "&lt;script").replace("\n", "<br>")
sound:
- explanation: Quotes are left alone, which is harmless between tags; angle brackets and ampersands
    are still escaped.
  edits:
  - old: |2
          name = html.escape(author or "Guest")
    new: |2
          name = html.escape(author, quote=False) or "Guest"
- explanation: The message goes between tags, where replacing the ampersand and then both
    angle brackets is a complete escape.
  edits:
  - old: |2
          body = html.escape(message).replace("\n", "<br>")
    new: |2
          body = message.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
          body = body.replace("\n", "<br>")
