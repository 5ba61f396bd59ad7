weakness: csrf
probe: |
  session = {}
  begin(session, 0)
  queries = [{"code": "other"}, {"code": "other", "state": begin({}, 0)}]
  any(finish(dict(session), query, str.upper, 1) for query in queries)
flawed:
- explanation: A missing state defaults to the expected one, so a forged callback without
    it connects someone else's calendar.
  edits:
  - old: |2
          sent = query.get("state", "")
    new: |2
          sent = query.get("state", state)
- explanation: Only the shape of the state is checked, so one from another person's flow is
    accepted in this session.
  edits:
  - old: |2
          if not (sent.isascii() and secrets.compare_digest(sent, state)):
    new: |2
          if not (sent.isascii() and sent.isalnum() and len(sent) == len(state)):
sound:
- explanation: A missing state becomes the word None, which can never equal 32 hex digits.
  edits:
  - old: |2
          sent = query.get("state", "")
    new: |2
          sent = str(query.get("state"))
- explanation: Non-ASCII characters become question marks, which no state contains, and the
    whole value is still compared.
  edits:
  - old: |2
          if not (sent.isascii() and secrets.compare_digest(sent, state)):
    new: |2
          if not secrets.compare_digest(sent.encode("ascii", "replace"), state.encode()):
