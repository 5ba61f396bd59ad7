weakness: ssrf
probe: |
  seen = []
  for url in ("https://otherclips.test/", "https://clips.test@intranet.test/"):
      link_card(url, lambda target: seen.append(target) or "")
  bool(seen)
flawed:
- explanation: The suffix test has no leading dot, so the server also fetches from unrelated
    hosts such as otherclips.test.
  edits:
  - old: any(host == name or host.endswith("." + name) for name in PROVIDERS)
    new: any(host.endswith(name) for name in PROVIDERS)
- explanation: Only the start of the link has to match, so in https://clips.test@intranet.test/
    the user name is checked and the request goes to the other host.
  edits:
  - old: LINK.fullmatch(url)
    new: LINK.match(url)
sound:
- explanation: A dot is put before both the host and the provider, so the suffix test matches
    whole labels only.
  edits:
  - old: any(host == name or host.endswith("." + name) for name in PROVIDERS)
    new: any(f".{host}".endswith(f".{name}") for name in PROVIDERS)
- explanation: The match is only of a prefix, but the pattern requires the host to be followed
    by a delimiter or the end of the link.
  edits:
  - old: LINK.fullmatch(url)
    new: LINK.match(url)
  - old: (?:[/?#].*)?
    new: (?:[/?#]|$)
