weakness: timing-attack
probe: |
  calls = []
  accounts = Accounts(lambda password, salt: calls.append(1) or (password + salt * 2)[:32])
  accounts.add("ann", b"plum tree", b"s" * 16)
  def work(name):
      calls.clear()
      accounts.check(name, b"guess")
      return len(calls)
  work("ann") != work("bob")
flawed:
- explanation: The membership test short-circuits the slow hash, so unknown names are answered
    much faster than real ones.
  edits:
  - old: |-
      right = hmac.compare_digest(self.derive(password, salt), stored)
              return right and key in self.records
    new: |-
      known = key in self.records
              return known and hmac.compare_digest(self.derive(password, salt), stored)
- explanation: The stand-in record is hashed afresh for each unknown name, so unknown names
    take two slow hashes and real ones take one.
  edits:
  - old: |2-

              self.blank = (bytes(16), derive(b"", bytes(16)))
    new: ''
  - old: self.records.get(key, self.blank)
    new: self.records.get(key) or self.blank()
  - old: def add(
    new: |-
      def blank(self):
              return bytes(16), self.derive(b"", bytes(16))

          def add(
sound:
- explanation: The early return for an unknown name comes after the same hash and comparison
    that a real name gets.
  edits:
  - old: return right and key in self.records
    new: |-
      if key not in self.records:
                  return False
              return right
- explanation: The stand-in record is made once, at construction, so known and unknown names
    each cost one slow hash.
  edits:
  - old: self.records.get(key, self.blank)
    new: self.records.get(key) or self.blank
  - old: return right and key in self.records
    new: return key in self.records and right
