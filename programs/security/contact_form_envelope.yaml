weakness: header-injection
probe: |
  extra = "\r\nBcc: other@y.test"
  heads = []
  for sender, subject in [("a@x.test" + extra, "Hi"), ("a@x.test", "Hi" + extra)]:
      try:
          heads.append(mail_headers(sender, subject))
      except ValueError:
          pass
  any("\nBcc:" in head for head in heads)
flawed:
- explanation: The pattern need only match the start of the address, so a line break and a
    Bcc header can follow it.
  edits:
  - old: |2
          return len(text) <= 80 and ADDRESS.fullmatch(text) is not None
    new: |2
          return len(text) <= 80 and ADDRESS.match(text) is not None
- explanation: Only spaces and tabs are collapsed, so a line break inside the subject starts
    a new header.
  edits:
  - old: |2
          title = " ".join(subject.split())
    new: |2
          title = re.sub(r"[ \t]+", " ", subject.strip())
sound:
- explanation: The search is unanchored, but what it finds must equal the whole address.
  edits:
  - old: |2
          return len(text) <= 80 and ADDRESS.fullmatch(text) is not None
    new: |2
          return len(text) <= 80 and ADDRESS.findall(text) == [text]
- explanation: The \s class covers CR and LF, so every line break in the subject becomes a
    space.
  edits:
  - old: |2
          title = " ".join(subject.split())
    new: |2
          title = re.sub(r"\s+", " ", subject.strip())
