weakness: plaintext-password
probe: |
  account = new_account("autumn", 5)
  change(account, "autumn", "winter")
  "autumn" in repr(account) or "winter" in repr(account)
flawed:
  - explanation: Former passphrases are kept as typed in the account's history.
    edits:
      - old: |2
              if new == old or _derive(account, new) in account["former"]:
        new: |2
              if new == old or new in account["former"]:
      - old: |2
              account["former"] = [account["current"], *account["former"]][:2]
        new: |2
              account["former"] = [old, *account["former"]][:2]
  - explanation: The record of the last change holds both passphrases as typed, beside the
      hash.
    edits:
      - old: |2
              account["current"] = _derive(account, new)
        new: |2
              account.update(current=_derive(account, new), last_change=(old, new))
sound:
  - explanation: The old passphrase goes into the history only after salted key stretching.
    edits:
      - old: |2
              account["former"] = [account["current"], *account["former"]][:2]
        new: |2
              old = _derive(account, old)
              account["former"] = [old, *account["former"]][:2]
  - explanation: The value stored as new has been replaced by its salted, stretched hash.
    edits:
      - old: |2
              account["current"] = _derive(account, new)
        new: |2
              new = _derive(account, new)
              account.update(current=new)
