weakness: ssrf
probe: |
  seen = []
  def attempt(answers):
      def resolve(host):
          return answers.pop(0) if len(answers) > 1 else answers[0]
      def post(target, host, body):
          seen.append(resolve(target)[0] if target == host else target)
          return 503
      try:
          deliver("shop.test", "paid", resolve, post)
      except ValueError:
          pass
  attempt([["100.128.0.1"], ["10.0.0.5"]])
  attempt([["100.128.0.1", "10.0.0.5"]])
  "10.0.0.5" in seen
flawed:
- explanation: The host is looked up again after the check, so a DNS answer that changes in
    between sends the request to a private address.
  edits:
  - old: |
      for address in addresses:
    new: |
      for address in resolve(host):
- explanation: One public address is enough to pass, so a private address in the same answer
    is contacted too.
  edits:
  - old: if not all(is_public
    new: if not any(is_public
sound:
- explanation: The host is looked up once and every address that will be used is checked;
    filter only collects the public ones for comparison.
  edits:
  - old: 'if not all(is_public(address) for address in addresses):'
    new: 'if list(filter(is_public, addresses)) != list(addresses):'
- explanation: Any address that is not public refuses the delivery, and the connections go
    to the very addresses that were checked.
  edits:
  - old: 'if not all(is_public(address) for address in addresses):'
    new: 'if any(not is_public(address) for address in set(addresses)):'
