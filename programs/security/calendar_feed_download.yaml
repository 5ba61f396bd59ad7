weakness: ssrf
probe: |
  seen = []
  def get(url):
      seen.append(url)
      return (302, "//intranet.test/report") if len(seen) == 1 else (200, "")
  try:
      download("https://cal.test/a", ["cal.test"], get)
  except ValueError:
      pass
  "https://intranet.test/report" in seen
flawed:
- explanation: Only the first URL is checked, so a redirect sends the server to any host.
  edits:
  - old: check_url(urljoin(current, text), hosts)
    new: urljoin(current, text)
- explanation: A location that starts with a slash is taken to be local, but //intranet.test/
    names another host and is fetched unchecked.
  edits:
  - old: current = check_url(urljoin(current, text), hosts)
    new: |-
      current = urljoin(current, text)
              if not text.startswith("/"):
                  check_url(current, hosts)
sound:
- explanation: The location is joined unchecked, but every URL is checked at the moment it
    is requested.
  edits:
  - old: current = check_url(url, hosts)
    new: current = url
  - old: get(current)
    new: get(check_url(current, hosts))
  - old: check_url(urljoin(current, text), hosts)
    new: urljoin(current, text)
- explanation: A location skips the check only when it equals the URL that has already passed
    it.
  edits:
  - old: current = check_url(urljoin(current, text), hosts)
    new: |-
      if text != current:
                  current = check_url(urljoin(current, text), hosts)
