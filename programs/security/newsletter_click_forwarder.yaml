weakness: open-redirect
probe: |
  links = Links()
  links.add("https://blog.test/a")
  other = "https://other.test/?https://blog.test/a"
  other in [links.click({"id": link_id, "to": other}) for link_id in ("1", "9")]
flawed:
- explanation: A click that fails the check is forwarded to its own to parameter, so anyone
    can make a link to any site.
  edits:
  - old: return ARCHIVE
    new: return params.get("to", ARCHIVE)
- explanation: The submitted address only has to contain the registered one and is then used,
    so another site can carry it in its query.
  edits:
  - old: params.get("to", url) != url
    new: url not in params.get("to", url)
  - old: |
      return url
    new: |
      return params.get("to", url)
sound:
- explanation: The submitted address is returned only after it was found equal to the registered
    one.
  edits:
  - old: |
      return url
    new: |
      return params.get("to", url)
- explanation: The membership test is on a one-item tuple, so it is an exact comparison, and
    the stored URL is what is returned.
  edits:
  - old: params.get("to", url) != url
    new: url not in (params.get("to", url),)
