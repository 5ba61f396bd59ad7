weakness: command-injection
probe: |
  import shlex
  seen = []
  def run(command, shell=False, timeout=None):
      if shell or command[:2] == ["sh", "-c"]:
          line = command if shell else command[2]
          lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
          seen.extend(lexer)
      return 0
  for title in ("a ; echo b", "a' ; echo 'b"):
      export(1, title, run)
  ";" in seen
flawed:
- explanation: The words are joined into a shell line unquoted, so a semicolon in the title
    starts another command.
  edits:
  - old: run(words, timeout=30)
    new: run(" ".join(words), shell=True, timeout=30)
- explanation: Each word is wrapped in single quotes without escaping, so a quote in the title
    ends them and the rest is shell code.
  edits:
  - old: status = run(words, timeout=30)
    new: |-
      line = " ".join(f"'{word}'" for word in words)
          status = run(["sh", "-c", line], timeout=30)
sound:
- explanation: A shell is used, but shlex.join quotes every word.
  edits:
  - old: MAX_TITLE = 60
    new: |-
      import shlex

      MAX_TITLE = 60
  - old: run(words, timeout=30)
    new: run(shlex.join(words), shell=True, timeout=30)
- explanation: The shell script is a constant; the words arrive as positional parameters and
    are never parsed as code.
  edits:
  - old: run(words, timeout=30)
    new: run(["sh", "-c", 'exec "$@"', "sh", *words], timeout=30)
