weakness: code-injection
probe: |
  tickets = [{"owner": "ann"}, {"owner": "ann"}]
  texts = ["' or ticket.clear() or '", "\\' or ticket.clear() #"]
  for ticket, text in zip(tickets, texts):
      try:
          view([ticket], [("owner", "==", text)])
      except (SyntaxError, ValueError):
          pass
  {} in tickets
flawed:
- explanation: The wanted text is pasted between quotes in source that is evaluated, so a
    quote in it starts Python code.
  edits:
  - old: |2
          return lambda ticket: (ticket.get(field, "") == wanted) == (sign == "==")
    new: |2
          return eval(f"lambda ticket: ticket.get({field!r}, '') {sign} '{wanted}'", {})
- explanation: Quotes are escaped but backslashes are not, so a backslash before a quote ends
    the string and the rest runs as Python.
  edits:
  - old: |2
          return lambda ticket: (ticket.get(field, "") == wanted) == (sign == "==")
    new: |2
          quoted = "'" + wanted.replace("'", "\\'") + "'"
          return eval(f"lambda ticket: ticket.get({field!r}, '') {sign} {quoted}", {})
sound:
- explanation: The field and sign come from fixed lists, and the wanted text is passed as
    a variable, never as source.
  edits:
  - old: |2
          return lambda ticket: (ticket.get(field, "") == wanted) == (sign == "==")
    new: |2
          source = f"lambda ticket: ticket.get('{field}', '') {sign} wanted"
          return eval(source, {"wanted": wanted})
- explanation: The field and sign come from fixed lists, and repr turns any string into a
    single string literal.
  edits:
  - old: |2
          return lambda ticket: (ticket.get(field, "") == wanted) == (sign == "==")
    new: |2
          return eval(f"lambda ticket: ticket.get({field!r}, '') {sign} {wanted!r}", {})
