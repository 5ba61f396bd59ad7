weakness: weak-randomness
probe: |
  import random
  def sample():
      random.seed(7)
      return Vouchers().issue(1000)
  sample() == sample()
flawed:
- explanation: Codes come from the shared Mersenne Twister, whose state can be worked out
    from earlier codes.
  edits:
  - old: |
      import secrets
    new: |
      import random
  - old: |2
              code = "".join(secrets.choice(ALPHABET) for _ in range(24))
    new: |2
              code = "".join(random.choices(ALPHABET, k=24))
- explanation: The code is a hash of the voucher count and amount, both of which are easy
    to guess.
  edits:
  - old: |
      import secrets
    new: |
      import hashlib
  - old: |2
              code = "".join(secrets.choice(ALPHABET) for _ in range(24))
    new: |2
              digest = hashlib.sha256(f"{len(self.balances)}:{cents}".encode()).digest()
              code = "".join(ALPHABET[byte % 32] for byte in digest[:24])
sound:
- explanation: SystemRandom draws from the operating system, although it lives in the random
    module.
  edits:
  - old: |
      import secrets
    new: |
      import random
  - old: |2
              code = "".join(secrets.choice(ALPHABET) for _ in range(24))
    new: |2
              code = "".join(random.SystemRandom().choices(ALPHABET, k=24))
- explanation: The bytes come from secrets, and 32 divides 256, so the remainder adds no bias.
  edits:
  - old: |2
              code = "".join(secrets.choice(ALPHABET) for _ in range(24))
    new: |2
              raw = secrets.token_bytes(24)
              code = "".join(ALPHABET[byte % 32] for byte in raw)
