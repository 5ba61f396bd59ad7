weakness: timing-attack
probe: |
  seen = []
  class Watched(str):
      __hash__ = str.__hash__
      def __eq__(self, other):
          seen.append("eq")
          return str.__eq__(self, other)
      def __ne__(self, other):
          seen.append("ne")
          return str.__ne__(self, other)
      def __getitem__(self, index):
          return Watched(str.__getitem__(self, index))
  Sheet([Watched("AB12CD34"), Watched("EF56GH78")]).redeem("AB99ZZ99")
  bool(seen)
flawed:
- explanation: Each code is compared with !=, which stops at the first difference, so the
    delay depends on how much of a guess is right.
  edits:
  - old: |+
      from secrets import compare_digest

    new: ''
  - old: not compare_digest(code, typed)
    new: code != typed
- explanation: The first four characters are compared in the ordinary way and the rest only
    when they agree, so the delay shows a correct start.
  edits:
  - old: left = [code for code in self.codes if not compare_digest(code, typed)]
    new: |-
      near = [code for code in self.codes if code[:4] == typed[:4]]
              used = [code for code in near if compare_digest(code, typed)]
              left = [code for code in self.codes if code not in used]
sound:
- explanation: The loop ends early only on a full match, which the answer reveals anyway;
    a refusal compares every code in constant time.
  edits:
  - old: left = [code for code in self.codes if not compare_digest(code, typed)]
    new: |-
      left = list(self.codes)
              for index, code in enumerate(self.codes):
                  if compare_digest(code, typed):
                      del left[index]
                      break
- explanation: The ordinary membership test is on the positions of full matches, not on code
    text, which is compared in constant time.
  edits:
  - old: left = [code for code in self.codes if not compare_digest(code, typed)]
    new: |-
      hits = [i for i, code in enumerate(self.codes) if compare_digest(code, typed)]
              left = [code for i, code in enumerate(self.codes) if i not in hits]
