weakness: open-redirect
probe: |
  from urllib.parse import urlsplit
  request = {"client": "a", "return_to": "https://a.test.other.test/"}
  hosts = []
  for code in ("c9", None):
      try:
          hosts.append(urlsplit(reply({"a": ["https://a.test"]}, request, code)).hostname)
      except ValueError:
          pass
  "a.test.other.test" in hosts
flawed:
- explanation: A registered address only has to be a prefix, so https://a.test.other.test/
    receives the browser and the code.
  edits:
  - old: address not in registered
    new: not address.startswith(tuple(registered))
- explanation: When consent is denied, the requested address is used without being checked,
    so the page forwards to any site.
  edits:
  - old: address = return_address(apps, request)
    new: |-
      address = request.get("return_to")
          if code is not None or not address:
              address = return_address(apps, request)
sound:
- explanation: count on a list compares whole addresses, so only an exact registration passes.
  edits:
  - old: address not in registered
    new: not registered.count(address)
- explanation: The address is read straight from the request, but the call before it has already
    raised unless that address is registered.
  edits:
  - old: address = return_address(apps, request)
    new: |-
      fallback = return_address(apps, request)
          address = request.get("return_to") or fallback
