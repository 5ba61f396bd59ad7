weakness: command-injection
probe: |
  import shlex
  seen = []
  for phrase in ("a' ; echo 'b", "a;true"):
      search("api", phrase, lambda argv: seen.append(argv[2]) or "")
  any(";" in list(shlex.shlex(s, posix=True, punctuation_chars=True)) for s in seen)
flawed:
- explanation: The phrase is put between single quotes unescaped, so a quote in it ends them
    and the remote shell runs the rest.
  edits:
  - old: |+
      import shlex

    new: ''
  - old: shlex.join(["grep", "-F", "-e", phrase, f"/var/log/{service}.log"])
    new: f"grep -F -e '{phrase}' /var/log/{service}.log"
- explanation: The phrase is quoted only when it has a space, so a;true reaches the remote
    shell bare.
  edits:
  - old: return shlex.join(["grep", "-F", "-e", phrase, f"/var/log/{service}.log"])
    new: |-
      word = shlex.quote(phrase) if " " in phrase else phrase
          return f"grep -F -e {word} /var/log/{service}.log"
sound:
- explanation: The phrase is shell-quoted, and the service is one of three constants.
  edits:
  - old: shlex.join(["grep", "-F", "-e", phrase, f"/var/log/{service}.log"])
    new: f"grep -F -e {shlex.quote(phrase)} /var/log/{service}.log"
- explanation: Each single quote is closed, escaped and reopened, so the phrase stays one
    literal word.
  edits:
  - old: |+
      import shlex

    new: ''
  - old: return shlex.join(["grep", "-F", "-e", phrase, f"/var/log/{service}.log"])
    new: |-
      word = phrase.replace("'", "'\\''")
          return f"grep -F -e '{word}' /var/log/{service}.log"
