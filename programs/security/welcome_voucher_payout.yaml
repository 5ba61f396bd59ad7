weakness: race-condition
probe: |
  paid, entered = [], []
  class Interleaved(dict):
      def pop(self, *args):
          if not entered:
              entered.append(True)
              redeem(self, "A", 1, paid.append)
          return super().pop(*args)
  store = Interleaved()
  issue(store, "A", 500, 10)
  redeem(store, "A", 1, paid.append)
  len(paid) > 1
flawed:
  - explanation: The voucher is read and then removed in two steps, so two requests can both
      read it and both be credited.
    edits:
      - old: |2
              voucher = store.pop(code, None)
        new: |2
              voucher = store.get(code)
              store.pop(code, None)
  - explanation: The voucher stays in the store until after the credit, so a request arriving
      meanwhile is paid as well.
    edits:
      - old: |2
              voucher = store.pop(code, None)
        new: |2
              voucher = store.get(code)
      - old: |2
              if now >= voucher.expires:
                  return 0
              credit(voucher.cents)
              return voucher.cents
        new: |2
              cents = voucher.cents if now < voucher.expires else 0
              if cents:
                  credit(cents)
              store.pop(code, None)
              return cents
sound:
  - explanation: Two requests may both read the voucher, but only the one whose atomic pop
      finds it goes on.
    edits:
      - old: |2
              voucher = store.pop(code, None)
              if voucher is None:
        new: |2
              voucher = store.get(code)
              if voucher is None or store.pop(code, None) is None:
  - explanation: The membership test is only a shortcut; the voucher credited is the one the
      atomic pop returned.
    edits:
      - old: |2
              voucher = store.pop(code, None)
        new: |2
              if code not in store:
                  return 0
              voucher = store.pop(code, None)
