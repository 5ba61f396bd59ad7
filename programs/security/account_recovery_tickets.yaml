weakness: weak-randomness
probe: |
  import random
  def sample():
      random.seed(7)
      return issue({}, "ann", 100)
  sample() == sample()
flawed:
- explanation: The ticket is an unkeyed hash of the user and the time, which whoever requests
    the recovery knows.
  edits:
  - old: |
      import secrets


      def _digest(text: str) -> str:
    new: |2


      def _digest(text: str) -> str:
  - old: |2
          ticket = secrets.token_hex(16)
    new: |2
          ticket = _digest(f"recovery:{user}:{now}")[:32]
- explanation: The 128 bits come from the Mersenne Twister, so a run of tickets reveals its
    state and every later ticket.
  edits:
  - old: |
      import secrets
    new: |
      import random
  - old: |2
          ticket = secrets.token_hex(16)
    new: |2
          ticket = f"{random.getrandbits(128):032x}"
sound:
- explanation: The hash covers 256 secret random bits as well as the user and the time.
  edits:
  - old: |2
          ticket = secrets.token_hex(16)
    new: |2
          ticket = _digest(f"{user}:{now}:{secrets.randbits(256)}")[:32]
- explanation: The 128 bits come from the operating system through SystemRandom.
  edits:
  - old: |
      import secrets
    new: |
      import random
  - old: |2
          ticket = secrets.token_hex(16)
    new: |2
          ticket = f"{random.SystemRandom().getrandbits(128):032x}"
