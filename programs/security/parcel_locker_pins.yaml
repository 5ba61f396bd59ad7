weakness: weak-randomness
probe: |
  import random
  def sample():
      random.seed(7)
      return [Locker().deposit("P1", hour) for hour in range(4)]
  sample() == sample()
flawed:
- explanation: The generator is seeded with the parcel and the hour, so anyone who knows them
    can compute the PIN.
  edits:
  - old: |
      import secrets
    new: |
      import random
  - old: |2
              self.pin = f"{secrets.randbelow(10**8):08d}"
    new: |2
              source = random.Random(f"{parcel}:{now}")
              self.pin = f"{source.randrange(10**8):08d}"
- explanation: The PIN comes from the ordinary random generator, which can be predicted from
    its earlier output.
  edits:
  - old: |
      import secrets
    new: |
      import random
  - old: |2
              self.pin = f"{secrets.randbelow(10**8):08d}"
    new: |2
              self.pin = "".join(str(random.randint(0, 9)) for _ in range(8))
sound:
- explanation: SystemRandom ignores the seed it is given and always draws from the operating
    system.
  edits:
  - old: |
      import secrets
    new: |
      import random
  - old: |2
              self.pin = f"{secrets.randbelow(10**8):08d}"
    new: |2
              source = random.SystemRandom(now)
              self.pin = f"{source.randrange(10**8):08d}"
- explanation: Adding the hour to a uniform secret number, modulo its range, leaves it uniform
    and secret.
  edits:
  - old: |2
              self.pin = f"{secrets.randbelow(10**8):08d}"
    new: |2
              self.pin = f"{(int(now) + secrets.randbelow(10**8)) % 10**8:08d}"
