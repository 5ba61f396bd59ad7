weakness: open-redirect
probe: |
  places = [after_login(q)[1] for q in ("next=//other.test", "next=/%5Cother.test")]
  any(place.replace("\\", "/").startswith("//") for place in places)
flawed:
- explanation: A target that starts with two slashes passes, and browsers read it as another
    host.
  edits:
  - old: target.startswith("/") and not target.startswith("//")
    new: target.startswith("/") and "://" not in target
- explanation: Backslashes are let through, and browsers read /\other.test as //other.test.
  edits:
  - old: |-
      if "\\" in target:
              return False
          return
    new: return
sound:
- explanation: The slices require one slash and no second one; backslashes and control characters
    are already refused.
  edits:
  - old: target.startswith("/") and not target.startswith("//")
    new: target[:1] == "/" and target[1:2] != "/"
- explanation: The separate backslash test is gone, but the character test now refuses backslashes
    too.
  edits:
  - old: |-
      if "\\" in target:
              return False
          return
    new: return
  - old: '"!" <= char <= "~" for'
    new: '"!" <= char <= "~" and char != "\\" for'
