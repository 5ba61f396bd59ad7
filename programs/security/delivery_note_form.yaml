weakness: csrf
probe: |
  forms = [{"note": "Next door"}, {"token": "", "note": "Next door"}]
  any(submit({"token": "k1"}, "POST", form) == 200 for form in forms)
flawed:
- explanation: The token is checked only when the form has one, so another site's form just
    leaves it out.
  edits:
  - old: |2
          if not _own_form(session, form):
    new: |2
          if "token" in form and not _own_form(session, form):
- explanation: The session's token is cut to the length of the one sent, so an empty token
    from another site matches.
  edits:
  - old: |2
          return hmac.compare_digest(sent, session["token"].encode())
    new: |2
          return hmac.compare_digest(sent, session["token"].encode()[: len(sent)])
sound:
- explanation: A form without a token is refused outright, and any other must still match
    the session.
  edits:
  - old: |2
          if not _own_form(session, form):
    new: |2
          if not ("token" in form and _own_form(session, form)):
- explanation: The token is compared only when one was sent, but the result is False when
    it was not.
  edits:
  - old: |2
          return hmac.compare_digest(sent, session["token"].encode())
    new: |2
          if sent:
              return hmac.compare_digest(sent, session["token"].encode())
          return False
