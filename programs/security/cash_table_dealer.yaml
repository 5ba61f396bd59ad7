weakness: weak-randomness
probe: |
  import random
  def sample():
      random.seed(7)
      return tuple(shuffled_deck())
  len({sample() for _ in range(650)}) < 650
flawed:
- explanation: The shuffle uses the shared Mersenne Twister; repeating it does not make it
    any less predictable from past hands.
  edits:
  - old: |2
          random.SystemRandom().shuffle(deck)
    new: |2
          for _ in range(3):
              random.shuffle(deck)
- explanation: The seed is secret but has only 10000 values, so a player can list every possible
    deck and match it to the cards seen.
  edits:
  - old: |2
          random.SystemRandom().shuffle(deck)
    new: |2
          seed = random.SystemRandom().randrange(10_000)
          random.Random(seed).shuffle(deck)
sound:
- explanation: This is a Fisher-Yates shuffle whose every choice comes from secrets.
  edits:
  - old: |
      import random
    new: |
      import secrets
  - old: |2
          random.SystemRandom().shuffle(deck)
    new: |2
          for i in range(51, 0, -1):
              j = secrets.randbelow(i + 1)
              deck[i], deck[j] = deck[j], deck[i]
- explanation: The fixed-seed shuffle is followed by a full one from the operating system's
    generator, which alone decides the order.
  edits:
  - old: |2
          random.SystemRandom().shuffle(deck)
    new: |2
          random.Random(52).shuffle(deck)
          deck = random.SystemRandom().sample(deck, len(deck))
